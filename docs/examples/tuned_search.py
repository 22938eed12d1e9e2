"""
How good is a search's winner?
==============================

The search's own score is too kind, since the same rows chose the winner.
"""

from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from xgboost import XGBClassifier

from sklearn_bootci import SimplestTied, bootstrap_search

X, y = make_classification(300, n_features=20, flip_y=0.3, random_state=0)
grid = {"max_depth": [1, 2, 4, 6], "learning_rate": [0.03, 0.1, 0.3]}
search = GridSearchCV(
    XGBClassifier(n_estimators=30), grid, scoring="roc_auc", refit=SimplestTied("max_depth")
)
print(search.fit(X, y).best_params_)
bootstrap_search(search, X, y, random_state=0).summary()
