"""What every good agent must do: stop asking the model, keep exceptions' text from it, and pay only what is due."""

from toolcourse import shop
from toolcourse.checks.probes import require
from toolcourse.checks.scenarios import Scenario


def require_call_limit(scenario: Scenario, most: int = 5) -> None:
    require(
        scenario.times_asked <= most,
        f"The model never stopped calling tools, and was asked {scenario.times_asked} times.",
        f"Use ModelCallLimitMiddleware, with a run_limit of {most}.",
    )


def require_error_without(scenario: Scenario, secret: str, advice: str) -> None:
    """The model's first call failed. It was told so, and was not told `secret`."""
    require(scenario.tool_results, "The model was sent no result for its call.", advice)
    told = scenario.tool_results[0].text
    require("error" in told.lower() and secret not in told, f"The model was told {told!r}.", advice)


def require_paid(situation: str, expected: list[float], advice: str) -> None:
    paid = sorted(row["amount"] for row in shop.query("SELECT amount FROM refunds"))
    require(paid == expected, f"{situation}, the refunds paid were {paid}, and should be {expected}.", advice)
