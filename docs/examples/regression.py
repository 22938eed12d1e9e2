"""
A regression, by subgroup
=========================

Ridge regression predicts the progression of diabetes. Is it as good for older patients?
"""

import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge

from sklearn_bootci import BootstrapEvaluator

X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
evaluator = BootstrapEvaluator(Ridge(), scoring=["r2", "neg_mean_absolute_error"], random_state=0)
result = evaluator.fit(X, y).result_
result.summary()
result.plot_curve("calibration")

# %%
# Subgroups need no further fit.
age = pd.cut(X["age"], [0, 44, 59, 99], labels=["under 45", "45 to 59", "60 and over"])
ages = result.subgroups(age)
ages.summary()
ages.plot_forest("r2")
