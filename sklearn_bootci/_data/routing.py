"""Which fit parameter goes to the estimator, and which to a scorer.

A route maps the name that its receiver knows to the name that the user passed.
"""

from collections.abc import Collection, Mapping
from typing import Any

from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from .weights import SCORE_WEIGHT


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
    prefix, last = last_step(estimator)
    if "groups" in routes and not has_fit_parameter(estimator, "groups"):
        del routes["groups"]
        if prefix and has_fit_parameter(last, "groups"):
            routes.setdefault(f"{prefix}groups", "groups")
    if "sample_weight" in routes:
        del routes["sample_weight"]
        routes.setdefault(f"{prefix}sample_weight", "sample_weight")
    return routes


def last_step(estimator: Any) -> tuple[str, Any]:
    """Give the prefix that reaches a pipeline's last step, also through a search, and the step."""
    if isinstance(estimator, Pipeline):
        name, step = estimator.steps[-1]
        prefix, last = last_step(step)
        return f"{name}__{prefix}", last
    is_search = hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")
    return last_step(estimator.estimator) if is_search else ("", estimator)


def _score_requests(scorer: Any) -> Mapping[str, Any]:
    routing = get_routing_for_object(scorer)
    return routing.score.requests if hasattr(routing, "score") else {}


def requests_metadata(scorer: Any) -> bool:
    return any(_score_requests(scorer).values())


def requests_weights(scorer: Any) -> bool:
    return routing_enabled() and bool(_score_requests(scorer).get("sample_weight"))


def score_routes(scorer: Any, metadata: Mapping[str, Any]) -> dict[str, str]:
    """Scorers get the weights unless they decline them, and what else they request."""
    requests: dict[str, Any] = {
        "sample_weight": None,
        **(_score_requests(scorer) if routing_enabled() else {}),
    }
    routes: dict[str, Any] = {}
    for param, alias in requests.items():
        if param == "sample_weight" and alias in (None, True):
            alias = SCORE_WEIGHT if SCORE_WEIGHT in metadata else param
        if metadata.get(alias := param if alias is True else alias) is not None:
            routes[param] = alias
    return routes


def check_all_routed(names: Collection[str], routes: Collection[Mapping[str, str]]) -> None:
    unused = set(names).difference(*(route.values() for route in routes))
    if not routing_enabled():
        unused -= {"sample_weight", SCORE_WEIGHT}  # a scorer that takes no weights says so itself
    if unused:
        raise TypeError(
            f"Nothing takes the fit parameters {sorted(unused)}. With metadata routing on, "
            "request them with set_fit_request or set_score_request."
        )
