"""The classical bootstrap point estimates, for scores where greater is better."""

IN_BAG = 0.632


def point_estimates(
    apparent: float, out_of_bag: float, no_information: float, optimism: float
) -> dict[str, float]:
    """Follow Efron and Tibshirani (1997) for .632 and .632+, and Harrell for optimism."""
    plain = (1 - IN_BAG) * apparent + IN_BAG * out_of_bag
    capped = max(out_of_bag, no_information)
    overfit = 0.0
    if apparent > capped:
        overfit = (apparent - capped) / (apparent - no_information)
    pull = (1 - IN_BAG) * IN_BAG * overfit / (1 - (1 - IN_BAG) * overfit)
    return {
        "apparent": apparent,
        "out-of-bag": out_of_bag,
        ".632": plain,
        ".632+": plain - (apparent - capped) * pull,
        "optimism-corrected": apparent - optimism,
    }
