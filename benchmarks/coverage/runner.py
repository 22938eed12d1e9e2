"""One seeded chunk of data sets from one scenario."""

import warnings
import zlib

import numpy as np
import pandas as pd
import sklearn

from .scenarios import SCENARIOS
from .unseen import UNSEEN

CHUNK = 10
SEEDS = {"tune": 1, "publish": 2}
BY_NAME = {f"{scenario.study}: {scenario.name}": scenario for scenario in SCENARIOS + UNSEEN}


def run_chunk(name, seeds, first, size):
    scenario = BY_NAME[name]
    rng = np.random.default_rng([SEEDS[seeds], zlib.crc32(name.encode()), first])
    population = scenario.population and scenario.population(rng)
    rows = []
    with warnings.catch_warnings(action="ignore"), sklearn.config_context(assume_finite=True):
        for dataset in range(first, first + size):
            try:
                measured = scenario.trial(rng, population)
            except ValueError as error:
                if not str(error).startswith(("Too ", "y holds only")):
                    raise
                measured = [{"refused": True}]
            rows += [{"dataset": dataset, "refused": False} | row for row in measured]
    return pd.DataFrame(rows).assign(study=scenario.study, scenario=scenario.name)
