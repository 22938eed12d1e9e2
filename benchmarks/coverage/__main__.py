"""Run the scenarios, a few data sets to a task, and report."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from tqdm import tqdm

from .report import report
from .runner import BY_NAME, CHUNK, SEEDS, run_chunk

CACHE = Path(__file__).parents[1] / ".cache"


def main():
    parser = argparse.ArgumentParser(description="Measure how often the intervals hold the truth.")
    add = parser.add_argument
    add("--smoke", action="store_true", help="two data sets a scenario")
    add("--seeds", choices=SEEDS, default="publish", help="use tune while changing a rule")
    add("--only", default="", help="run the scenarios whose name holds this text")
    add("--unseen", action="store_true", help="run the problems that were kept from the tuning")
    add("--cache", default=CACHE, help="finished chunks; delete them after changing code")
    add("--write", action="store_true", help="put the tables and the figure in the docs")
    args = parser.parse_args()
    whole_studies = ["", "bands:", "sites:"]  # these have a table each, and no other part in any
    if args.write and (args.smoke or args.only not in whole_studies or args.seeds != "publish"):
        parser.error(f"--write needs the publishing seeds, and --only among {whole_studies}")

    run = Memory(None if args.smoke else args.cache, verbose=0).cache(run_chunk)
    chunks = [
        (name, args.seeds, first, 2 if args.smoke else CHUNK)
        for name, scenario in BY_NAME.items()
        if args.only in name and args.unseen == (scenario.study == "unseen")
        for first in range(0, 1 if args.smoke else scenario.n_datasets, CHUNK)
    ]
    # Mixing cheap and costly chunks makes the estimated time meaningful.
    chunks = [chunks[i] for i in np.random.default_rng(0).permutation(len(chunks))]
    frames = Parallel(n_jobs=-1, return_as="generator")(delayed(run)(*chunk) for chunk in chunks)
    rows = pd.concat(tqdm(frames, total=len(chunks)), ignore_index=True)
    report(rows, args.write, is_whole=not args.only)


if __name__ == "__main__":
    main()
