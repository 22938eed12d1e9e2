"""The warning and the errors that users may want to filter or catch."""


class BootstrapWarning(UserWarning):
    """Something about a run needs attention, though it produced a result.

    Examples
    --------
    >>> import warnings
    >>> from sklearn_bootci import BootstrapWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", BootstrapWarning)
    """


class RequirementError(AssertionError):
    """A score could not be shown to meet the threshold given to ``require``.

    Examples
    --------
    >>> from sklearn_bootci import RequirementError, bootstrap_predictions
    >>> y = [0, 1] * 10
    >>> result = bootstrap_predictions(y, y_pred=y, scoring="accuracy", random_state=0)
    >>> try:
    ...     result.require(at_least=0.95)
    ... except RequirementError:
    ...     print("20 right out of 20 is not enough")
    20 right out of 20 is not enough
    """
