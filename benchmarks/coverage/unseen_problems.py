"""Twenty simulated problems, each a fixed population, for measuring interval coverage."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.signal import lfilter
from scipy.special import expit
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import (
    Lasso,
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
)
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor


class Problem(NamedTuple):
    name: str
    model: object
    sample: Callable
    n: int
    metrics: list[str]
    mode: str = "out of bag"
    n_test: int | None = None
    in_time_order: bool = False


DIGITS_X, DIGITS_Y = load_digits(return_X_y=True)


def fixed_normal(seed, *shape):
    """Return standard normal constants that are the same on every call."""
    return np.random.default_rng(seed).standard_normal(shape)


def coin(rng, logit):
    """Draw a 0/1 label for each log-odds."""
    return (rng.random(len(logit)) < expit(logit)).astype(int)


def zipf(k):
    """Return k probabilities that fall off with rank."""
    p = 1 / np.arange(1, k + 1)
    return p / p.sum()


def autoregression(rng, n, phi):
    """Draw a stationary first-order autoregression with unit variance."""
    shocks = rng.standard_normal(n)
    shocks[1:] *= np.sqrt(1 - phi**2)
    return lfilter([1], [1, -phi], shocks)


def word_counts(rng, topic, word_probabilities, lengths):
    """Draw a sparse document-term matrix, each row from its topic's word distribution."""
    rows = np.repeat(np.arange(len(topic), dtype=np.int32), lengths)
    words = np.empty(len(rows), dtype=np.int32)
    word_topic = topic[rows]
    for k, p in enumerate(word_probabilities):
        chosen = word_topic == k
        drawn = np.repeat(np.arange(len(p)), rng.multinomial(chosen.sum(), p / p.sum()))
        words[chosen] = rng.permutation(drawn)
    shape = (len(topic), word_probabilities.shape[1])
    return sparse.csr_matrix((np.ones(len(rows)), (rows, words)), shape=shape)


def churn(rng, n):
    """Subscribers with coded contract and payment types, about 30% of whom leave."""
    contract = rng.choice(3, n, p=[0.55, 0.25, 0.2])
    payment = rng.choice(5, n, p=zipf(5))
    tenure = rng.gamma(1.2 + contract, 12)
    bill = rng.lognormal(4.1, 0.4, n)
    calls = rng.negative_binomial(1, 0.5, n)
    logit = (
        0.1
        + np.array([0, -0.9, -1.8])[contract]
        + np.array([0.3, -0.2, 0, -0.4, 0.5])[payment]
        - 0.55 * np.log1p(tenure)
        + 0.011 * bill
        + 0.9 * (calls >= 3)
    )
    return np.column_stack([contract, payment, tenure, bill, calls]), coin(rng, logit), None, None


def biopsies(rng, n):
    """A small expression study: 150 co-regulated genes, a dozen of which mark the subtype."""
    y = (rng.random(n) < 0.4).astype(int)
    X = rng.standard_normal((n, 150), dtype=np.float32).astype(float)
    X += rng.standard_normal((n, 4)) @ (0.35 * fixed_normal(1, 4, 150))
    X[:, :12] += np.outer(y, np.linspace(1.1, 0.3, 12))
    return X, y, None, None


def house_prices(rng, n):
    """Right-skewed sale prices with multiplicative noise and a few renovation bargains."""
    area = rng.lognormal(4.8, 0.35, n)
    rooms = 1 + rng.poisson(area / 45)
    age = rng.uniform(0, 100, n)
    distance = rng.gamma(2, 4, n)
    grade = rng.binomial(8, expit(np.log(area) - 4.8))
    log_price = (
        8.8
        + 0.75 * np.log(area)
        + 0.07 * grade
        + 0.00006 * (age - 60) ** 2
        - 0.22 * np.log1p(distance)
        + rng.normal(0, 0.19, n)
        - 0.6 * (rng.random(n) < 0.03)
    )
    X = np.column_stack([np.log(area), rooms, age, distance, grade])
    return X, np.exp(log_price), None, None


def motor_claims(rng, n):
    """Overdispersed claims per policy year, mostly zero, weighted by exposure."""
    age = rng.beta(2, 3, n) * 4 - 1.6
    power, density = rng.standard_normal((2, n))
    malus = rng.binomial(4, 0.12, n)
    diesel = rng.integers(0, 2, n)
    exposure = np.where(rng.random(n) < 0.45, 1, rng.uniform(0.08, 1, n))
    rate = np.exp(-2.3 + 0.7 * (age < -1) - 0.1 * age + 0.15 * power + 0.25 * density + 0.4 * malus)
    claims = rng.poisson(exposure * rate * rng.gamma(2, 0.5, n))
    X = np.column_stack([age, power, density, malus, diesel])
    return X, claims / exposure, None, exposure


def support_tickets(rng, n):
    """Short tickets as word counts, sent to six uneven queues and sometimes misfiled."""
    shares = [0.36, 0.24, 0.16, 0.11, 0.08, 0.05]
    topic = rng.choice(6, n, p=shares)
    vocabulary = zipf(1500) * np.exp(0.65 * fixed_normal(2, 6, 1500))
    X = word_counts(rng, topic, vocabulary, 3 + rng.negative_binomial(2, 0.11, n))
    y = np.where(rng.random(n) < 0.06, rng.choice(6, n, p=shares), topic)
    return X, y, None, None


def card_fraud(rng, n):
    """Payments of which 1.5% are fraud, in two visible patterns and one that looks normal."""
    y = (rng.random(n) < 0.015).astype(int)
    X = rng.laplace(0, 0.7, (n, 7))
    patterns = np.array([[3, 2, 0, -1.5, 0, 0, 1], [1, 0, 2.5, 0, -2, 0, 0], np.zeros(7)])
    fraud = y == 1
    X[fraud] = 1.3 * X[fraud] + patterns[rng.choice(3, fraud.sum(), p=[0.55, 0.3, 0.15])]
    return X, y, None, None


def digits(rng, n):
    """Scanned handwritten digits, drawn with replacement from the bundled table."""
    rows = rng.integers(0, len(DIGITS_Y), n)
    return DIGITS_X[rows], DIGITS_Y[rows], None, None


def wearables(rng, n):
    """Sensor windows of four activities, grouped by wearers who each move in their own way."""
    groups = np.repeat(np.arange(n), rng.integers(20, 61, n))
    y = rng.choice(4, len(groups), p=[0.4, 0.3, 0.2, 0.1])
    style = 0.5 * rng.standard_normal((n, 1, 10)) + 0.5 * rng.standard_normal((n, 4, 10))
    noise = rng.lognormal(-0.2, 0.3, n)[groups, None] * rng.standard_normal((len(groups), 10))
    return 0.75 * fixed_normal(3, 4, 10)[y] + style[groups, y] + noise, y, groups, None


def exam_scores(rng, n):
    """Pupils' bounded exam marks, grouped in schools of very different sizes."""
    groups = np.repeat(np.arange(n), 4 + rng.negative_binomial(1.5, 0.06, n))
    rows = len(groups)
    wealth, staffing, teaching, slope = rng.standard_normal((4, n))[:, groups]
    prior = 0.4 * wealth + rng.standard_normal(rows)
    absences = rng.poisson(rng.gamma(1.5, 3, rows))
    free_meals = coin(rng, -1.2 - wealth)
    mark = 62 + (9 + 1.5 * slope) * prior - 0.5 * absences - 3 * free_meals + 2 * wealth
    mark += 4.5 * teaching + rng.normal(0, 8, rows)
    X = np.column_stack([prior, absences, free_meals, wealth, staffing])
    return X, np.clip(mark, 0, 100).round(), groups, None


def power_demand(rng, n):
    """Daily demand from weather and its own lags, with a weekly cycle and volatile spells."""
    days = n + 7
    temperature = 13 + 7 * autoregression(rng, days, 0.85)
    weekend = (np.arange(days) + rng.integers(7)) % 7 >= 5
    heating = np.maximum(15 - temperature, 0)
    cooling = np.maximum(temperature - 21, 0)
    shocks = np.exp(0.35 * autoregression(rng, days, 0.9)) * rng.standard_normal(days)
    demand = 300 + 5 * heating + 6 * cooling - 28 * weekend
    demand += 10 * autoregression(rng, days, 0.8) + 9 * shocks
    X = np.column_stack([temperature[7:], heating[7:], weekend[7:], demand[6:-1], demand[:-7]])
    return X, demand[7:], None, None


def loan_defaults(rng, n):
    """Borrowers whose default risk follows thresholds, with 3% of outcomes misrecorded."""
    income = rng.lognormal(10.6, 0.6, n)
    utilisation = rng.beta(0.9, 1.4, n)
    late = rng.negative_binomial(0.6, 0.5, n)
    debt_ratio = rng.gamma(3, 0.1, n)
    purpose = rng.choice(8, n, p=zipf(8))
    logit = -3 + 1.7 * (utilisation > 0.7) + 0.9 * np.minimum(late, 3) + 0.6 * (purpose == 3)
    logit += 1.8 * ((debt_ratio > 0.35) & (income < 40000))
    y = coin(rng, logit) ^ (rng.random(n) < 0.03)
    return np.column_stack([income, utilisation, late, debt_ratio, purpose]), y, None, None


def grain_spectra(rng, n):
    """Collinear near-infrared spectra with scatter, used to calibrate protein content."""
    wavelength = np.linspace(0, 1, 80)
    centres = np.array([[0.2], [0.38], [0.46], [0.62], [0.8]])
    bands = np.exp(-(((wavelength - centres) / 0.11) ** 2))
    amounts = rng.lognormal(0, 0.15, (n, 5))
    X = rng.lognormal(0, 0.05, (n, 1)) * (amounts @ bands) + rng.normal(0, 0.1, (n, 1))
    X += rng.normal(0, 0.03, (n, 80))
    return X, 12 * amounts[:, 1] + rng.normal(0, 0.3, n), None, None


def concrete_strength(rng, n):
    """Laboratory mixes whose strength depends on the water ratio and the curing time."""
    cement = rng.uniform(150, 500, n)
    water = rng.normal(180, 18, n)
    slag = rng.uniform(20, 200, n) * (rng.random(n) < 0.5)
    aggregate = rng.normal(1000, 70, n)
    days = rng.choice([3, 7, 28, 56, 90], n, p=[0.15, 0.15, 0.45, 0.15, 0.1])
    strength = 110 * np.exp(-1.7 * water / (cement + 0.6 * slag)) * days / (4 + 0.85 * days)
    X = np.column_stack([cement, water, slag, aggregate, days])
    return X, strength * rng.gamma(60, 1 / 60, n), None, None


def delivery_times(rng, n):
    """A large log of delivery minutes, with rare long hold-ups."""
    distance = rng.exponential(3, n) + 0.3
    items = rng.integers(1, 8, n)
    rush = rng.random(n) < 0.3
    rain = rng.random(n) < 0.15
    minutes = 9 + 0.9 * items + distance**0.85 * (3 + 1.4 * rush + 0.7 * rain)
    minutes *= rng.lognormal(0, 0.2, n)
    held_up = rng.random(n) < 0.01
    minutes[held_up] += rng.lognormal(3.2, 0.7, held_up.sum())
    return np.column_stack([distance, items, rush, rain]), minutes, None, None


def sonar_echoes(rng, n):
    """Echo features of two kinds of object, each a mixture of three aspects."""
    y = rng.integers(0, 2, n)
    aspect = rng.integers(0, 3, n)
    X = 0.8 * fixed_normal(4, 2, 3, 10)[y, aspect] + rng.standard_normal((n, 10))
    return X, y, None, None


def hospital_costs(rng, n):
    """Very skewed yearly medical costs from thirty condition flags and incomplete lab values."""
    frailty = rng.standard_normal(n)
    flags = rng.random((n, 30)) < np.outer(2 * expit(frailty), np.geomspace(0.3, 0.02, 30))
    labs = 0.5 * frailty[:, None] + rng.standard_normal((n, 4))
    effects = np.maximum(0.3 * fixed_normal(5, 30), 0)
    cost = rng.gamma(1.3, 2 * np.exp(flags @ effects + 0.2 * labs[:, 0]))
    labs[rng.random((n, 4)) < 0.2] = np.nan
    return np.column_stack([flags, labs]), cost, None, None


def land_cover(rng, n):
    """Satellite pixels in five cover classes, the rarest about 3% of the ground."""
    y = rng.choice(5, n, p=[0.45, 0.3, 0.14, 0.08, 0.03])
    signature = fixed_normal(6, 5, 8)
    mixing = rng.beta(1, 5, (n, 1))
    X = (1 - mixing) * signature[y] + mixing * signature[rng.integers(0, 5, n)]
    X += 0.7 * rng.standard_normal((n, 8)) + 0.5 * rng.standard_normal((n, 1))
    return np.exp(0.3 * X), y, None, None


def readmissions(rng, n):
    """Repeat hospital stays grouped by patient, with a lab value missing more for the well."""
    frailty, age = rng.standard_normal((2, n))
    groups = np.repeat(np.arange(n), rng.geometric(0.25 + 0.6 * expit(-frailty)))
    rows = len(groups)
    severity = 0.6 * frailty[groups] + rng.standard_normal(rows)
    stay = 1 + rng.poisson(np.exp(1 + 0.35 * severity))
    drugs = rng.poisson(np.exp(1.8 + 0.25 * frailty))[groups]
    lab = np.exp(0.4 * severity + rng.normal(0, 0.3, rows))
    lab[coin(rng, -1 - severity) == 1] = np.nan
    ward = rng.choice(6, rows, p=zipf(6))
    logit = -2.6 + 0.7 * severity + 0.6 * frailty[groups] + 0.3 * age[groups] + 0.6 * (ward == 2)
    return np.column_stack([age[groups], stay, drugs, lab, ward]), coin(rng, logit), groups, None


def spam_messages(rng, n):
    """Text messages as word counts, one in eight spam, which a filter gets nearly all right."""
    y = (rng.random(n) < 0.125).astype(int)
    vocabulary = zipf(3000) * np.exp(fixed_normal(7, 2, 3000))
    lengths = 2 + rng.negative_binomial(3, np.where(y == 1, 0.14, 0.25))
    return word_counts(rng, y, vocabulary, lengths), y, None, None


def shop_sales(rng, n):
    """Intermittent unit sales with promotion spikes and a weekend lift."""
    usual = rng.lognormal(0.6, 0.8, n)
    discount = rng.choice([0, 0.1, 0.25, 0.4], n, p=[0.75, 0.1, 0.1, 0.05])
    weekday = rng.integers(0, 7, n)
    last_week = rng.poisson(7 * usual)
    price = rng.lognormal(1.2, 0.6, n)
    mean = usual * np.exp(2.5 * discount + 0.35 * (weekday >= 5)) * (price / 3.3) ** -0.2
    units = rng.poisson(mean * rng.gamma(3, 1 / 3, n))
    return np.column_stack([last_week, discount, weekday, price]), units.astype(float), None, None


PROBLEMS = [
    Problem(
        "churn, one-hot logistic pipeline",
        make_pipeline(
            ColumnTransformer(
                [
                    ("codes", OneHotEncoder(handle_unknown="ignore", sparse_output=False), [0, 1]),
                    ("numbers", StandardScaler(), [2, 3, 4]),
                ]
            ),
            LogisticRegression(solver="newton-cholesky"),
        ),
        churn,
        1200,
        ["roc_auc", "neg_log_loss"],
    ),
    Problem(
        "biopsies, gene selection and naive bayes",
        make_pipeline(SelectKBest(k=15), GaussianNB()),
        biopsies,
        80,
        ["accuracy", "roc_auc"],
    ),
    Problem(
        "house prices, ridge on log target",
        TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp, check_inverse=False),
        house_prices,
        500,
        ["r2", "neg_mean_absolute_percentage_error"],
    ),
    Problem(
        "motor claims, weighted poisson",
        PoissonRegressor(alpha=1e-3, solver="newton-cholesky"),
        motor_claims,
        5000,
        ["neg_mean_poisson_deviance", "neg_mean_absolute_error"],
    ),
    Problem(
        "support tickets, multinomial bayes",
        MultinomialNB(alpha=0.3),
        support_tickets,
        900,
        ["accuracy", "f1_macro"],
    ),
    Problem(
        "card fraud, balanced logistic",
        LogisticRegression(class_weight="balanced", solver="newton-cholesky"),
        card_fraud,
        4000,
        ["average_precision", "recall"],
    ),
    Problem(
        "digits, nearest neighbours",
        KNeighborsClassifier(n_neighbors=3),
        digits,
        220,
        ["accuracy", "balanced_accuracy"],
    ),
    Problem(
        "wearables, discriminant by wearer",
        LinearDiscriminantAnalysis(),
        wearables,
        24,
        ["accuracy", "f1_macro"],
    ),
    Problem(
        "exam scores, tree by school",
        DecisionTreeRegressor(max_depth=5, min_samples_leaf=15, random_state=0),
        exam_scores,
        50,
        ["r2", "neg_root_mean_squared_error"],
    ),
    Problem(
        "power demand, ridge on lags",
        make_pipeline(StandardScaler(), Ridge()),
        power_demand,
        730,
        ["neg_mean_absolute_error", "neg_root_mean_squared_error"],
        in_time_order=True,
    ),
    Problem(
        "loan defaults, deep tree",
        DecisionTreeClassifier(max_depth=8, min_samples_leaf=3, random_state=0),
        loan_defaults,
        1500,
        ["f1", "neg_brier_score"],
    ),
    Problem(
        "grain spectra, partial least squares",
        PLSRegression(n_components=7),
        grain_spectra,
        110,
        ["r2", "neg_root_mean_squared_error"],
    ),
    Problem(
        "concrete strength, xgboost",
        XGBRegressor(n_estimators=15, max_depth=3, learning_rate=0.35, max_bin=32, n_jobs=1),
        concrete_strength,
        300,
        ["r2", "neg_mean_absolute_error"],
    ),
    Problem(
        "delivery times, least squares",
        LinearRegression(),
        delivery_times,
        20000,
        ["neg_mean_squared_error", "neg_median_absolute_error"],
    ),
    Problem(
        "sonar echoes, kernel svm",
        make_pipeline(StandardScaler(), SVC(C=3)),
        sonar_echoes,
        160,
        ["accuracy", "matthews_corrcoef"],
        mode="held out",
        n_test=70,
    ),
    Problem(
        "hospital costs, imputed lasso",
        make_pipeline(SimpleImputer(), StandardScaler(), Lasso(alpha=0.1)),
        hospital_costs,
        1600,
        ["r2", "neg_mean_absolute_error"],
        mode="held out",
        n_test=400,
    ),
    Problem(
        "land cover, random forest",
        RandomForestClassifier(n_estimators=30, min_samples_leaf=2, random_state=0),
        land_cover,
        800,
        ["balanced_accuracy", "f1_weighted"],
        mode="frozen",
        n_test=300,
    ),
    Problem(
        "readmissions, xgboost by patient",
        XGBClassifier(n_estimators=50, max_depth=3, learning_rate=0.1, n_jobs=1),
        readmissions,
        1000,
        ["roc_auc", "average_precision"],
        mode="frozen",
        n_test=350,
    ),
    Problem(
        "spam, tf-idf linear svm",
        make_pipeline(TfidfTransformer(), LinearSVC(random_state=0)),
        spam_messages,
        2500,
        ["precision", "recall"],
        mode="frozen",
        n_test=800,
    ),
    Problem(
        "shop sales, gradient boosting",
        GradientBoostingRegressor(n_estimators=50, min_samples_leaf=10, random_state=0),
        shop_sales,
        2000,
        ["neg_root_mean_squared_error", "neg_mean_absolute_error"],
        mode="frozen",
        n_test=3000,
    ),
]
