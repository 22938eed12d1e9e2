"""
A release gate
==============

Exit with 0 only if the model is shown to reach the accuracy given as an argument.
"""

import sys

from sklearn.datasets import load_breast_cancer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

from sklearn_bootci import BootstrapEvaluator, RequirementError

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.4, random_state=0)
model = GaussianNB().fit(X_train, y_train)  # or load the release candidate

evaluator = BootstrapEvaluator(FrozenEstimator(model), n_resamples="auto", random_state=0)
result = evaluator.fit(X_test, y_test).result_
try:
    result.require(at_least=float(sys.argv[1]) if sys.argv[1:] else 0.85)
except RequirementError as verdict:
    sys.exit(f"Do not ship: {verdict}")
print("Ship it.")
