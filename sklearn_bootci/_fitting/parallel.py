"""Fill the stores of a run with refits, through joblib."""

from collections import Counter
from collections.abc import Sequence

from .._options import progress
from .._predictions.refit_scores import pair_new_draws, score_new_repeats
from .._predictions.store import Fit, Predictions
from .._threads import native_threads
from .._warnings import capturing, record
from .dispatch import Job
from .memory import digest, memory_key
from .plan import Plan
from .worker import Task, run_task

# Beyond this share of failed fits, the others are too biased a sample to trust.
_MOST_FAILED, _MOST_FAILED_IN_A_ROW = 0.2, 10


def refit(plan: Plan, stores: Sequence[Predictions], n_repeats: int, n_draws: int) -> None:
    """Bring every model's store up to these totals."""
    models, is_search, first = range(len(stores)), plan.mode == "search", stores[0]
    n_kept = 0 if plan.in_sample else min(store.capacity()[1] for store in stores)
    folds = range(len(first.folds), n_repeats * first.fits_per_repeat)
    draws = range(len(first.draws), n_draws)
    tasks = [Task(model, True, number) for number in folds for model in models]
    tasks += [Task(model, False, number, number < n_kept) for number in draws for model in models]

    def receive(task: Task, fit: Fit) -> None:
        store = stores[task.model]
        (store.folds if task.is_fold else store.draws).append(fit._replace(log=()))
        record(fit.log)
        if fit.error and not is_search:  # a search may try candidates that cannot be fitted
            _check_failures(plan, store, n_repeats * store.n_folds, n_draws)
        if plan.mode == "out_of_bag":
            score_new_repeats(store)
            pair_new_draws(store)
        advance(1)

    with native_threads(plan.n_workers), progress(plan.options.verbose, len(tasks)) as advance:
        if plan.options.memory is not None and not plan.memory_keys:
            inputs = digest(plan.data)
            with capturing():
                plan.memory_keys = [memory_key(plan, inputs, m, stores[m].model) for m in models]
        Job(run_task, plan, plan.config, plan.options.n_jobs, plan.fit_seconds).run(tasks, receive)


def _check_failures(plan: Plan, store: Predictions, n_folds: int, n_draws: int) -> None:
    failed = [fit.error is not None for fit in store.needed_fits]
    in_a_row = sum(failed[-_MOST_FAILED_IN_A_ROW:]) == _MOST_FAILED_IN_A_ROW
    # The estimate rests on the folds alone.
    of_folds = sum(failed[: len(failed) - len(store.draws)]) > _MOST_FAILED * n_folds
    if in_a_row or of_folds or sum(failed) > _MOST_FAILED * (n_folds + n_draws):
        raise ValueError(
            f"Too many fits failed (the limit is {_MOST_FAILED:.0%}, or {_MOST_FAILED_IN_A_ROW} in "
            f"a row), with {plan.data.train.describe_rarest()}. {notes_on_fits(plan, store)[0]}"
        )


def notes_on_fits(plan: Plan, store: Predictions) -> tuple[str, ...]:
    fits, notes = store.needed_fits, []
    if errors := Counter(fit.error.rstrip(".") for fit in fits if fit.error):
        [(error, count)] = errors.most_common(1)
        notes.append(f"{errors.total()} of {len(fits)} fits failed, {count} of them with {error}.")
    if n_lacking := sum(fit.lacks_class for fit in fits):
        notes.append(
            f"In {n_lacking} of {len(fits)} fits a class had no training row "
            f"({plan.data.train.describe_rarest()}). Those models were still scored on all classes."
        )
    return *notes, *plan.notes
