"""Which fit parameter goes to the estimator, and which to a scorer.

A route maps the name that its receiver knows to the name that the user passed.
"""

from collections.abc import Collection, Mapping
from typing import Any

from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter


def routing_enabled() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def fit_routes(estimator: Any, names: Collection[str]) -> dict[str, str]:
    if routing_enabled():
        mapping = MethodMapping().add(caller="fit", callee="fit")
        router = MetadataRouter("BootstrapEvaluator").add(
            estimator=estimator, method_mapping=mapping
        )
        return dict(router.route_params(caller="fit", params={n: n for n in names}).estimator.fit)
    routes = {name: name for name in names}
    if "groups" in routes and not has_fit_parameter(estimator, "groups"):
        del routes["groups"]
    if "sample_weight" in routes:
        del routes["sample_weight"]
        routes.setdefault(f"{_last_step(estimator)}sample_weight", "sample_weight")
    return routes


def _last_step(estimator: Any) -> str:
    """Give the prefix by which a pipeline, or a search around one, reaches its last step."""
    if isinstance(estimator, Pipeline):
        name, step = estimator.steps[-1]
        return f"{name}__{_last_step(step)}"
    is_search = hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")
    return _last_step(estimator.estimator) if is_search else ""


def _score_requests(scorer: Any) -> Mapping[str, Any]:
    routing = get_routing_for_object(scorer)
    return routing.score.requests if hasattr(routing, "score") else {}


def requests_metadata(scorer: Any) -> bool:
    return any(_score_requests(scorer).values())


def score_routes(scorer: Any, names: Collection[str]) -> dict[str, str]:
    """Scorers get ``sample_weight`` unless they decline it, and what else they request."""
    requests = {"sample_weight": None, **(_score_requests(scorer) if routing_enabled() else {})}
    routes: dict[str, Any] = {}
    for param, alias in requests.items():
        if alias is True or (alias is None and param == "sample_weight"):
            alias = param
        if alias in names:
            routes[param] = alias
    return routes


def check_all_routed(names: Collection[str], routes: Collection[Mapping[str, str]]) -> None:
    unused = set(names).difference(*(route.values() for route in routes))
    if not routing_enabled():
        unused.discard("sample_weight")  # a scorer that takes no weights says so itself
    if unused:
        raise TypeError(
            f"Nothing takes the fit parameters {sorted(unused)}. With metadata routing on, "
            "request them with set_fit_request or set_score_request."
        )
