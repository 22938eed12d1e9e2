"""Simulated hospital visits: several per patient, some lab values missing, 5% events."""

import numpy as np
import pandas as pd
from scipy.special import expit


def load_visits(n_patients=900):
    rng = np.random.default_rng(0)
    patients = pd.DataFrame(
        {
            "age": rng.normal(62, 12, n_patients).round(),
            "sex": pd.Categorical(rng.choice(["female", "male"], n_patients)),
            "site": rng.choice(["North", "South", "Island"], n_patients, p=[0.55, 0.44, 0.01]),
            "frailty": rng.normal(size=n_patients),
        }
    )
    visits = patients.loc[patients.index.repeat(rng.geometric(0.3, n_patients))]
    visits = visits.reset_index(names="patient")
    lactate = visits.pop("frailty") + rng.normal(size=len(visits))
    risk = expit(-3.9 + 0.04 * (visits["age"] - 62) + lactate)
    return visits.assign(
        lactate=lactate.mask(rng.random(len(visits)) < 0.15), event=rng.random(len(visits)) < risk
    )
