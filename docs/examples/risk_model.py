"""
Calibration, thresholds and net benefit
=======================================

Two measurements predict malignancy in the Wisconsin breast cancer data. One set of fits gives
every table and figure.
"""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression

from sklearn_bootci import BootstrapEvaluator, scorers

X, is_benign = load_breast_cancer(return_X_y=True, as_frame=True)
scoring = ["roc_auc", scorers.calibration_slope(), scorers.observed_to_expected()]
evaluator = BootstrapEvaluator(LogisticRegression(), scoring=scoring, random_state=0)
result = evaluator.fit(X[["mean radius", "mean texture"]], is_benign == 0).result_
result.summary()

# %%
# Do the predicted risks come true?
result.plot_curve("calibration")

# %%
# Does acting on them beat treating everyone, or no one?
result.plot_curve("decision")
result.at_thresholds([0.05, 0.1, 0.2, 0.5]).summary()
