"""Finds faults in tool definitions without running any tool."""

from toolcourse.linter.findings import Finding, Findings

__all__ = ["Finding", "Findings", "lint"]


def lint(tools: object) -> Findings:
    """Check one tool, or several that are offered to a model together. Errors come first."""
    from toolcourse.linter.review import as_tools, review

    toolbox = as_tools(tools)
    return review(toolbox, [toolbox])
