"""
An interval for every class
===========================

Three measurements tell the cultivars of the wine data apart.
"""

from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

from sklearn_bootci import BootstrapEvaluator

wine = load_wine()
evaluator = BootstrapEvaluator(GaussianNB(), scoring=["accuracy", "roc_auc_ovr"], random_state=0)
result = evaluator.fit(wine.data[:, :3], wine.target_names[wine.target]).result_
result.classification_report().summary()
result.plot_curve("roc")
