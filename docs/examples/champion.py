"""
Does XGBoost beat the champion?
===============================

Both models get the same folds and draws, so their difference is known better than either score.
"""

from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

from sklearn_bootci import compare_estimators

X, y = make_classification(600, n_informative=5, n_clusters_per_class=3, random_state=0)
models = {"xgboost": XGBClassifier(n_estimators=30), "champion": LogisticRegression()}
comparison = compare_estimators(models, X, y, scoring="roc_auc", n_jobs=-1, random_state=0)
comparison.summary()

# Non-inferiority: XGBoost is at most 0.01 behind, with 95% confidence.
comparison.difference("xgboost", "champion").require(at_least=-0.01)

comparison.plot_forest(differences=True)
comparison.plot_curve("roc")
