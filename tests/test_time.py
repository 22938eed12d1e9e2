"""Backtests, panels and the length of blocks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.signal import lfilter
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, TimeSeriesSplit

import sklearn_bootci as bci
from sklearn_bootci import BlockBootstrap
from sklearn_bootci._inference.intervals import interval
from sklearn_bootci._resampling.blocks import measure_reach

from .spies import Spy, quick, with_ids

BLOCKS = {"resampling": BlockBootstrap(), "random_state": 0}
DAYS = pd.date_range("2024-01-01", periods=120)


def autoregressive(rng, n, memory):
    return lfilter([1], [1, -memory], rng.normal(scale=(1 - memory**2) ** 0.5, size=n + 99))[99:]


def panel(rng, n_shops=20):
    day = np.arange(120).repeat(n_shops)
    X = rng.normal(size=(len(day), 2))
    return X, X[:, 0] + autoregressive(rng, 120, 0.7)[day] + rng.normal(size=len(day)), day


def by_period(periods, **shape):
    windows = TimeSeriesSplit(**shape).split(levels := np.unique(periods))
    return [[np.flatnonzero(np.isin(periods, levels[part])) for part in own] for own in windows]


class TestBacktests:
    @pytest.mark.parametrize("scoring", ["accuracy", "roc_auc"])
    @pytest.mark.parametrize(
        "cv",
        [
            TimeSeriesSplit(4, gap=3),
            TimeSeriesSplit(30, test_size=1, max_train_size=20),
            [(np.arange(end), np.arange(end, end + 20)) for end in range(40, 100, 5)],
            PredefinedSplit([-1] * 80 + [0] * 40),
        ],
        ids=["gap", "sliding", "overlapping", "one split"],
    )
    def test_no_fit_but_the_last_sees_the_future(self, cv, scoring):
        result = quick(Spy.reset(), cv=cv, scoring=scoring).fit(*with_ids(120)).result_
        n_splits = len(cv) if isinstance(cv, list) else cv.get_n_splits()
        assert len(Spy.fits) == 1 + n_splits == 1 + len(Spy.splits(120))
        assert all(train.max() < test.min() for train, test in Spy.splits(120))
        for words in "backtest's models", "only if nothing drifts", "draws of blocks":
            assert words in str(result)
        assert str(type(result).from_dict(result.to_dict())) == str(result)

    def test_it_is_a_plain_loops_forecasts_redrawn_in_blocks(self, rng, tmp_path):
        X, y, _ = panel(rng, 4)
        cv = TimeSeriesSplit(3)
        forecasts = np.concatenate([Ridge().fit(X[a], y[a]).predict(X[b]) for a, b in cv.split(X)])
        result = bci.BootstrapEvaluator(Ridge(), cv=cv, random_state=0).fit(X, y).result_
        assert result.estimate == pytest.approx(r2_score(y[120:], forecasts))
        fixed = bci.bootstrap_predictions(y[120:], y_pred=forecasts, scoring="r2", **BLOCKS)
        assert result.ci == pytest.approx(fixed.ci)
        late = result.subgroups(np.arange(480) >= 240).results[True]
        assert late.estimate == pytest.approx(r2_score(y[240:], forecasts[120:]))
        result.to_html(tmp_path / "page.html")
        assert "a backtest of 3 splits" in (tmp_path / "page.html").read_text("utf-8")

    @pytest.mark.parametrize("told_by", ["groups", "index"])
    def test_rows_may_come_in_any_order_if_their_time_is_known(self, rng, told_by):
        X, y, day = panel(rng, 5)
        expected = quick(Ridge(), cv=by_period(day)).fit(X, y, groups=day)
        X, y, day = (own[np.random.default_rng(0).permutation(600)] for own in (X, y, day))
        run = quick(Ridge(), cv=by_period(day))
        if told_by == "groups":
            run.fit(X, y, groups=DAYS[day])
        else:
            run.fit(pd.DataFrame(X, index=DAYS[day]), y)
        assert run.ci_ == pytest.approx(expected.ci_)
        with pytest.raises(ValueError, match="pass each row's period as groups"):
            run.fit(X, y)

    def test_groups_follow_each_other_as_they_arrived(self, rng):
        X, y = with_ids(120)
        patient = rng.permutation(60).repeat(2)
        result = quick(Spy(), cv=TimeSeriesSplit(3)).fit(X, y, groups=patient).result_
        assert "backtest" in str(result)
        with pytest.raises(ValueError, match="both sides"):
            quick(Spy(), cv=TimeSeriesSplit(3)).fit(X, y, groups=np.arange(120) // 7)

    @pytest.mark.parametrize(
        "day", [DAYS[::-1], np.arange(120)[::-1], DAYS[np.arange(120) * 7 % 120]]
    )
    def test_groups_that_are_dates_or_run_backwards_are_not_reordered(self, day):
        with pytest.raises(ValueError, match="Sort the rows by time"):
            quick(Spy(), cv=TimeSeriesSplit(3)).fit(*with_ids(120), groups=day)

    def test_splits_that_often_cut_through_a_date_are_named(self, rng):
        X = pd.DataFrame(rng.normal(size=(460, 2)), index=DAYS[:23].repeat(20))
        quick(Ridge(), cv=TimeSeriesSplit(3)).fit(X, rng.normal(size=460))
        with pytest.warns(bci.BootstrapWarning, match="other rows of the same date"):
            quick(Ridge(), cv=TimeSeriesSplit(30)).fit(X, rng.normal(size=460))

    def test_a_validation_set_must_come_from_the_past(self):
        X, y = with_ids(120)
        X, run = pd.DataFrame(X, index=DAYS), quick(Spy(), cv=TimeSeriesSplit(3))
        run.fit(X[:100], y[:100], eval_set=[(X[:20], y[:20])])
        with pytest.raises(ValueError, match="the future"):
            run.fit(X[:100], y[:100], eval_set=[(X[100:], y[100:])])

    def test_models_are_compared_on_the_same_forecasts(self, rng):
        X, y, _ = panel(rng, 3)
        models, cv = {"good": Ridge(), "same": Ridge(), "flat": Ridge(1e9)}, TimeSeriesSplit()
        comparison = bci.compare_estimators(models, X, y, cv=cv, random_state=0)
        assert comparison.tied_with_best == ["good", "same"]

    def test_a_search_on_forward_splits_draws_blocks(self, rng):
        X, y, day = panel(rng, 3)
        search = GridSearchCV(Ridge(), {"alpha": [1, 9]}, cv=by_period(day)).fit(X, y)
        result = bci.bootstrap_search(search, X, y, groups=day, n_resamples=30, random_state=0)
        assert "consecutive periods" in str(result)


class TestPeriods:
    @given(st.integers(0, 99), st.integers(1, 9), st.integers(0, 3))
    def test_draws_hold_whole_periods_at_a_distance_from_those_scored(self, seed, length, gap):
        day = np.random.default_rng(seed).permutation(np.arange(80).repeat(np.arange(80) % 3 + 1))
        scheme = BlockBootstrap(block_length=length, gap=gap, random_state=seed)
        train, test = next(scheme.split(day, groups=day))
        assert np.abs(day[train][:, None] - day[test]).min() > gap
        copies = np.bincount(train, minlength=len(day))
        assert all(len(set(copies[day == period])) == 1 for period in range(80))

    @pytest.mark.parametrize(
        "written",
        [
            lambda day: DAYS[day],
            lambda day: DAYS[day].strftime("%Y-%m-%d").tolist(),
            lambda day: DAYS[day].to_period("D"),
            lambda day: pl.Series(DAYS[day].date.tolist()),
            lambda day: pl.Series(DAYS[day].strftime("%Y-%m-%d").tolist(), dtype=pl.Categorical),
            lambda day: pl.Series(
                [f"d{n}" for n in day], dtype=pl.Enum(f"d{n}" for n in range(120))
            ),
            lambda day: pd.Categorical.from_codes(day, DAYS.strftime("%d %b"), ordered=True),
        ],
    )
    def test_any_order_and_spelling_of_periods_gives_one_result(self, rng, written):
        X, y, day = panel(rng, 3)
        run = quick(Ridge(), n_resamples=4, cv=3, resampling=BlockBootstrap())
        expected, order = run.fit(X, y, groups=day).ci_, rng.permutation(360)
        run.fit(X[order], y[order], groups=written(day[order]))
        assert run.ci_ == pytest.approx(expected)
        assert "360 rows of 120 periods" in str(run.result_)

    def test_text_without_an_order_is_refused(self, rng):
        X, y, day = panel(rng, 2)
        with pytest.raises(ValueError, match="order in time"):
            quick(Ridge(), **BLOCKS).fit(X, y, groups=[f"day {own}" for own in day])

    def test_the_last_periods_are_held_out_and_inner_splits_look_forward(self, rng):
        (X, y), day = with_ids(240), rng.permutation(240) // 2
        search = GridSearchCV(Spy.reset(), {"knob": [0]}, cv=TimeSeriesSplit(2))
        quick(search, test_size=0.25, n_resamples=3, **BLOCKS).fit(X, y, groups=day)
        assert all(day[train].max() < day[test].min() for _, train, test in Spy.calls)
        assert set(day[Spy.calls[-1][2]]) == set(range(90, 120))

    def test_a_statistic_gets_periods_in_time_order(self, rng):
        def steps_forward(day):
            return np.mean(np.isin(np.diff(day), [0, 1]))

        day, scheme = rng.permutation(300) // 3, BlockBootstrap(block_length=10)
        result = bci.bootstrap_statistic(day, steps_forward, groups=day, resampling=scheme)
        assert result.estimate == 1
        assert result.scores.min() > 0.93

    @pytest.mark.parametrize(
        "index",
        [
            DAYS[::-1],
            DAYS[:60].append(DAYS[:60]).to_period("D"),
            pd.Index(DAYS[::-1].date),
            pd.MultiIndex.from_product([["a", "b"], DAYS[:60].tz_localize("UTC")]),
        ],
    )
    def test_dates_out_of_order_are_refused_everywhere(self, rng, index):
        y = pd.Series(rng.normal(size=120), index=index)
        X, model = y.to_frame("x"), Ridge()
        test = {"X_test": X, "y_test": y.to_numpy()}
        for call in (
            lambda: quick(model, **BLOCKS).fit(X.to_numpy(), y),
            lambda: quick(model, **BLOCKS).fit(X.reset_index(drop=True), y.to_numpy(), **test),
            lambda: quick(model, cv=TimeSeriesSplit()).fit(X, y),
            lambda: bci.bootstrap_predictions(y, y_pred=y, scoring="r2", **BLOCKS),
            lambda: bci.bootstrap_statistic(y, np.mean, **BLOCKS),
            lambda: next(BlockBootstrap().split(X)),
        ):
            with pytest.raises(ValueError, match="out of order"):
                call()


class TestBlockLength:
    @pytest.mark.parametrize(("n_rows", "memory"), [(5000, 0.0), (5000, 0.95), (100_000, 0.99)])
    def test_the_reach_is_that_of_theory(self, rng, n_rows, memory):
        def reach(x):
            return measure_reach(lambda counts: (counts @ x / counts.sum(1))[:, None], None, n_rows)

        found = np.median([reach(autoregressive(rng, n_rows, memory)) for _ in range(3)])
        theory = 2 * memory / (1 - memory**2)
        assert theory / 2 <= found <= 4 * theory

    def test_a_panels_mean_is_covered_without_naming_the_days(self, rng):
        results = [
            bci.bootstrap_statistic(panel(rng)[1], np.mean, n_resamples=200, **BLOCKS)
            for _ in range(60)
        ]
        assert np.mean([result.ci.low < 0 < result.ci.high for result in results]) > 0.87

    def test_a_loss_with_lasting_shocks_has_more_room_on_its_bad_side(self, rng):
        y = 0.5 * autoregressive(rng, 120, 0.9).repeat(40) + rng.normal(size=4800)
        options = {"y_pred": 0 * y, "scoring": mean_squared_error, "random_state": 0}
        result = bci.bootstrap_predictions(y, resampling=BlockBootstrap(), **options)
        own = replace(result._first, info=result._first.info._replace(unseen_move=0.0))
        (low, high), loss = interval(own), result.estimate
        # A chi-square's mean has the relative se √(2 / df), and the arms' ratio is exp(t × that).
        n_blocks, reach = own.info.n_independent, own.design.reach
        df = n_blocks * own.design.block_length / reach
        expected = np.exp(stats.t.ppf(0.975, n_blocks - 1) * (2 / df) ** 0.5)
        assert expected > 1.3 * high / loss
        assert (high - loss) / (loss - low) == pytest.approx(expected, rel=0.02)

    def test_a_search_is_no_surer_than_its_winners_backtest(self, rng):
        (X, y, _), cv, scoring = panel(rng, 40), TimeSeriesSplit(), "neg_mean_squared_error"
        search = GridSearchCV(Ridge(), {"alpha": [1]}, cv=cv, scoring=scoring).fit(X, y)
        found = bci.bootstrap_search(search, X, y, n_resamples=100, random_state=0)
        backtest = quick(Ridge(), cv=cv, scoring=scoring, n_resamples=500).fit(X, y).result_
        assert found.standard_error == pytest.approx(backtest.standard_error)

    def test_long_blocks_still_allow_any_number_of_folds(self, rng):
        X, y, day = panel(rng, 2)
        run = quick(Ridge(), cv=10, n_resamples=4, **BLOCKS).fit(X, y + day / 20, groups=day)
        assert "blocks of 20 consecutive periods" in str(run.result_)

    def test_the_summary_says_when_no_block_is_long_enough(self, rng):
        noise = rng.normal(size=300)
        for series, lasts in (noise, False), (noise + np.arange(300) / 30, True):
            result = bci.bootstrap_statistic(series, np.mean, n_resamples=50, **BLOCKS)
            assert ("may be too narrow" in str(result)) == lasts

    @pytest.mark.parametrize("mode", ["out of bag", "reads the model", "held out", "frozen"])
    def test_every_run_lengthens_its_blocks_unless_it_is_told(self, rng, mode):
        def length(scheme):
            options, model = {"resampling": scheme, "n_resamples": 8, "random_state": 0}, Ridge()
            options |= {"test_size": 0.6} if mode == "held out" else {}
            options |= {"scoring": lambda m, X, y: m.score(X, y)} if "reads" in mode else {}
            model = FrozenEstimator(model.fit(X, y)) if mode == "frozen" else model
            return quick(model, **options).fit(X, y).result_.to_dict()["block_length"]

        X, y, _ = panel(rng)
        assert length(BlockBootstrap()) > 2 * len(y) ** 0.5
        assert length(BlockBootstrap(block_length=30)) == 30
