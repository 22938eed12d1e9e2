"""
A clinical validation report
============================

Simulated hospital visits, several per patient, with missing values and 5% events.
"""

from simulated_visits import load_visits
from sklearn import compose, impute, linear_model, pipeline, preprocessing

from sklearn_bootci import BootstrapEvaluator, scorers

visits = load_visits()
numeric = pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler())
categorical = preprocessing.OneHotEncoder(handle_unknown="ignore")
steps = (numeric, ["age", "lactate"]), (categorical, ["sex", "site"])
prepare = compose.make_column_transformer(*steps)
model = pipeline.make_pipeline(prepare, linear_model.LogisticRegression())
scoring = {"AUC": "roc_auc", "Brier score": "neg_brier_score"}
scoring["calibration slope"] = scorers.calibration_slope()
scoring["sensitivity at 90% specificity"] = scorers.sensitivity_at_specificity(0.9)

evaluator = BootstrapEvaluator(model, scoring=scoring, n_jobs=-1, random_state=0)
evaluator.fit(visits.drop(columns="event"), visits["event"], groups=visits["patient"])
evaluator.result_.to_html("report.html", subgroups=visits[["site", "sex"]])
