"""The rules, and how what they find reads."""

import textwrap
from dataclasses import dataclass, field
from typing import Literal

Level = Literal["error", "advice"]
Fault = tuple[str, str]  # A rule's name and a message.

# Each rule's level, and the lesson that explains it.
RULES: dict[str, tuple[Level, str]] = {
    "reserved-parameter": ("error", "02"),
    "unbound-method": ("error", "08"),
    "unreachable-parameter": ("error", "01"),
    "aliased-field": ("error", "17"),
    "schema-and-signature-differ": ("error", "04"),
    "unconverted-argument": ("error", "04"),
    "broken-injection": ("error", "11"),
    "body-never-runs": ("error", "13"),
    "missing-artifact": ("error", "11"),
    "unusable-schema": ("error", "02"),
    "name-that-providers-refuse": ("error", "01"),
    "duplicate-name": ("error", "06"),
    "too-many-tools": ("error", "15"),
    "missing-description": ("advice", "02"),
    "vague-description": ("advice", "02"),
    "vague-name": ("advice", "06"),
    "untyped-argument": ("advice", "01"),
    "undescribed-argument": ("advice", "02"),
    "shapeless-argument": ("advice", "04"),
    "unparsed-docstring": ("advice", "02"),
    "unsent-text": ("advice", "02"),
    "ignored-default": ("advice", "04"),
    "exposed-parameter": ("advice", "11"),
    "not-for-agents": ("advice", "10"),
    "look-alike-tools": ("advice", "06"),
}


@dataclass(frozen=True)
class Finding:
    tool: str
    rule: str
    level: Level
    message: str
    # The object that was linted, which tells apart two tools of one name.
    source: object = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return f"{self.level}: {self.tool} [{self.rule}] {self.message}"


class Findings(list[Finding]):
    """A list that reads as a report."""

    def summary(self) -> str:
        errors = sum(finding.level == "error" for finding in self)
        advice = len(self) - errors
        if not self:
            return "No findings."
        return f"{errors} error{'s' * (errors != 1)}, {advice} piece{'s' * (advice != 1)} of advice."

    def __repr__(self) -> str:
        entries = [
            f"{finding.level}: {finding.tool} [{finding.rule}]\n"
            + textwrap.indent(textwrap.fill(finding.message, 92, break_on_hyphens=False), "    ")
            for finding in self
        ]
        return "\n".join([*entries, self.summary()])
