"""A few lines of text with a coloured edge: a verdict or a hint."""

import sys
from html import escape
from typing import Literal

Tone = Literal["good", "bad", "neutral"]
_EDGES = {"good": "#2da44e", "bad": "#d97706", "neutral": "#8c959f"}


def notify(text: str, tone: Tone) -> None:
    ipython = sys.modules.get("IPython")
    if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
        print(text)
        return
    # MathJax leaves <pre> alone, so prices in dollars stay text.
    style = f"border-left:4px solid {_EDGES[tone]};margin:0;padding:4px 12px;white-space:pre-wrap;word-break:normal"
    html = f'<pre style="{style}">{"".join(map(_line, text.splitlines()))}</pre>'
    ipython.display.display({"text/plain": text, "text/html": html}, raw=True)


def _line(text: str) -> str:
    """An indented line wraps under its own words, clear of the marks in the margin."""
    hanging = ' style="padding-left:3.6em;text-indent:-3.6em"' if text.startswith(" ") else ""
    return f"<div{hanging}>{escape(text or ' ', quote=False)}</div>"
