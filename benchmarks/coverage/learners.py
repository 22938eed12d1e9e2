"""The models under test. Most ensembles are small, so that hundreds of runs are affordable."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor


class BayesOnColumns(GaussianNB):
    """Naive Bayes on some of the features, without the overhead of a pipeline."""

    def __init__(self, columns=(0,)):
        super().__init__()
        self.columns = columns

    def fit(self, X, y):
        return super().fit(X[:, list(self.columns)], y)

    def predict(self, X):
        return super().predict(X[:, list(self.columns)])

    def predict_proba(self, X):
        return super().predict_proba(X[:, list(self.columns)])


class BayesOnBest(BayesOnColumns):
    """Naive Bayes on the ``k`` features whose class means differ most."""

    def __init__(self, k=10):
        super().__init__()
        self.k = k

    def fit(self, X, y):
        gaps = np.abs(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)) / X.std(axis=0)
        self.columns = np.argsort(-gaps)[: self.k]
        return super().fit(X, y)


LEARNERS = {
    "logistic": LogisticRegression(),
    "naive Bayes": GaussianNB(),
    "5-NN": KNeighborsClassifier(),
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(10, random_state=0),
    "XGBoost": XGBClassifier(n_estimators=15, max_depth=3, max_bin=32, n_jobs=1),
    "ridge": Ridge(),
    "tree search": GridSearchCV(
        DecisionTreeClassifier(random_state=0), {"max_depth": [2, 8]}, cv=3
    ),
    "word counts": MultinomialNB(alpha=0.3),
    "1-NN": KNeighborsClassifier(1),
    "regression tree": DecisionTreeRegressor(random_state=0),
    "100 extra trees": ExtraTreesRegressor(100, max_features=2),
    "100 boosted trees": XGBRegressor(n_estimators=100, max_bin=64, n_jobs=1),
    "ten best features": BayesOnBest(),
    "discriminant": LinearDiscriminantAnalysis(),
}
