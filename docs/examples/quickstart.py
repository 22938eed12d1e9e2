"""
Three intervals
===============

Out of bag on two data sets that scikit-learn ships, then on held-out rows.
"""

from sklearn.datasets import load_breast_cancer, load_iris, make_classification
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from xgboost import XGBClassifier

from sklearn_bootci import BootstrapEvaluator

print("1. XGBoost on the breast cancer data, out of bag\n")
X, y = load_breast_cancer(return_X_y=True)
evaluator = BootstrapEvaluator(
    XGBClassifier(), scoring=["accuracy", "roc_auc"], n_jobs=-1, random_state=0
)
evaluator.fit(X, y).result_.summary()

print("\n2. Gaussian naive Bayes on iris, out of bag\n")
X, y = load_iris(return_X_y=True)
evaluator = BootstrapEvaluator(GaussianNB(), scoring="f1_macro", n_resamples=1000, random_state=0)
evaluator.fit(X, y).result_.summary()

print("\n3. XGBoost on generated data, 200 rows held out\n")
X, y = make_classification(
    n_samples=1000, n_features=10, n_informative=5, n_redundant=2, random_state=42
)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
evaluator = BootstrapEvaluator(XGBClassifier(random_state=42), n_jobs=-1, random_state=0)
evaluator.fit(X_train, y_train, X_test=X_test, y_test=y_test).result_.summary()
