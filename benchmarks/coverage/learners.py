"""The models under test. Ensembles are small, so that hundreds of runs are affordable."""

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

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
}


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
