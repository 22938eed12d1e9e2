"""Other people's intervals and tests. Each interval is (centre, low, high, fits used)."""

from copy import deepcopy

import numpy as np
from scipy import stats

from .scoring import Answers, answers, row_scores, score

Z = stats.norm.ppf(0.975)


def around(centre, reach, fits):
    return centre, centre - reach, centre + reach, fits


def percentiles(draws):
    return np.nanmean(draws), *np.nanquantile(draws, [0.025, 0.975]), len(draws)


class Rivals:
    """The refitting rules, for all metrics at once."""

    def __init__(self, model, X, y, metrics, n_classes, rng):
        self.model, self.X, self.y, self.metrics = model, X, y, metrics
        self.n_classes, self.rng = n_classes, rng
        self.rows = np.arange(len(y))

    def predict(self, train, test):
        model = deepcopy(self.model).fit(self.X[train], self.y[train])
        return answers(model, self.X[test], self.n_classes)

    def holdout(self, rows, test):
        given = self.predict(np.setdiff1d(rows, test), test)
        return [score(metric, self.y[test], given) for metric in self.metrics]

    def shuffled(self, rows):
        """Order rows at random within class, so that even steps through them are stratified."""
        rows = self.rng.permutation(rows)
        return rows[np.argsort(self.y[rows], kind="stable")] if self.n_classes else rows

    def subsamples(self, rows, n_splits):
        n_test = max(round(len(self.y) / 10), 1)
        steps = (np.arange(n_test) + self.rng.random((n_splits, 1))) * len(rows) / n_test
        return np.array([self.holdout(rows, self.shuffled(rows)[at.astype(int)]) for at in steps])

    def by_metric(self, centres, reaches, fits):
        return {
            m: around(c, r, fits) for m, c, r in zip(self.metrics, centres, reaches, strict=True)
        }

    def naive_cv(self):
        rows = self.shuffled(self.rows)
        folds = np.array([self.holdout(rows, rows[k::10]) for k in range(10)])
        return self.by_metric(np.nanmean(folds, 0), Z * np.nanstd(folds, 0, ddof=1) / 10**0.5, 10)

    def corrected_t(self):
        splits = self.subsamples(self.rows, 25)
        errors = np.nanstd(splits, 0, ddof=1) * (1 / 25 + 1 / 9) ** 0.5
        return self.by_metric(np.nanmean(splits, 0), stats.t.ppf(0.975, 24) * errors, 25)

    def conservative_z(self):
        gaps = []
        for _ in range(10):
            rows = self.rng.permutation(self.rows)
            a, b = (np.nanmean(self.subsamples(half, 5), 0) for half in (rows[::2], rows[1::2]))
            gaps.append((a - b) ** 2 / 2)
        centres = np.nanmean(self.subsamples(self.rows, 5), 0)
        return self.by_metric(centres, Z * np.nanmean(gaps, 0) ** 0.5, 105)

    def nested_cv(self, repeats=3, k=5):
        """Bates, Hastie and Tibshirani's interval, for metrics that are means over rows."""
        runs = []
        for _ in range(repeats):
            rows = self.rng.permutation(self.rows)
            folds = [rows[i::k] for i in range(k)]
            for outer in folds:
                rest = np.setdiff1d(rows, outer)
                inner = [
                    (f, self.predict(np.setdiff1d(rest, f), f)) for f in folds if f is not outer
                ]
                runs.append(((outer, self.predict(rest, outer)), inner))
        intervals = {}
        for metric in self.metrics:
            outers = [row_scores(metric, self.y[f], given) for (f, given), _ in runs]
            if outers[0] is None:
                continue
            inners = [
                np.concatenate([row_scores(metric, self.y[f], given) for f, given in inner])
                for _, inner in runs
            ]
            pairs = zip(inners, outers, strict=True)
            mse = np.mean([(i.mean() - o.mean()) ** 2 - o.var(ddof=1) / len(o) for i, o in pairs])
            inside, outside = np.concatenate(inners), np.concatenate(outers)
            naive = inside.std(ddof=1) / len(self.y) ** 0.5
            error = np.clip(max((k - 1) / k * mse, 0) ** 0.5, naive, naive * k**0.5)
            centre = inside.mean() - (1 + (k - 2) / k) * (inside.mean() - outside.mean())
            intervals[metric] = around(centre, Z * error, repeats * k * k)
        return intervals

    def out_of_bag(self, n_draws=200):
        scores = []
        for train in self.rng.integers(len(self.y), size=(n_draws, len(self.y))):
            test = np.setdiff1d(self.rows, train)
            given = self.predict(train, test)
            scores.append([score(metric, self.y[test], given) for metric in self.metrics])
        return dict(zip(self.metrics, np.transpose(scores), strict=True))

    def point_632(self, fitted, draws):
        """Give the percentile intervals of the .632 and of the .632+ score of each draw."""
        given = answers(fitted, self.X, self.n_classes)
        tiled = Answers(*(None if a is None else np.concatenate([a] * 5) for a in given))
        shuffled = self.rng.permutation(np.tile(self.y, 5))
        plain, plus = {}, {}
        for metric in self.metrics:
            apparent, chance = score(metric, self.y, given), score(metric, shuffled, tiled)
            scores = 0.368 * apparent + 0.632 * draws[metric]
            drop = apparent - np.maximum(draws[metric], chance)
            overfit = np.maximum(drop, 0) / (apparent - chance) if apparent > chance else 0
            plain[metric] = percentiles(scores)
            plus[metric] = percentiles(
                scores - drop * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit)
            )
        return plain, plus


def delong(y, a, b):
    """Give the difference of two AUCs, and DeLong's standard error for it."""
    variance, difference = 0, None
    for label, sign in (0, -1), (1, 1):
        own = y == label
        beaten = [stats.rankdata(s)[own] - stats.rankdata(s[own]) for s in (a, b)]
        placements = sign * (beaten[0] - beaten[1]) / (~own).sum()
        variance, difference = variance + placements.var(ddof=1) / own.sum(), placements.mean()
    return difference, variance**0.5


def mcnemar(y, a, b):
    """Give the p-value of McNemar's exact test."""
    only_a, only_b = ((a == y) & (b != y)).sum(), ((a != y) & (b == y)).sum()
    return stats.binomtest(only_a, only_a + only_b).pvalue if only_a + only_b else 1.0
