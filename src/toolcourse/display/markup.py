"""What every picture shares.

JupyterLab draws a stored picture only after removing SVG, style sheets and CSS variables, and GitHub removes
all styles. So a picture is a table whose words and arrows carry the meaning. Colours are translucent tints
under the page's own text colour, which suits light and dark themes alike.
"""

import html
import json
import re
from dataclasses import dataclass

GREY, BLUE, GREEN, AMBER, RED = "128,128,128", "66,133,244", "32,160,110", "225,150,20", "235,70,70"
CLEAR_ROW = '<tr style="background:transparent">'  # JupyterLab stripes rows otherwise.
_SHORT_ID = re.compile(r"(?<![\w-])\w{1,8}(-\d\w{0,7}){1,2}(?![\w-])")  # such as BK-1001, and fits any lane


@dataclass(frozen=True)
class Picture:
    html: str
    text: str


def clip(text: str, characters: int = 600, lines: int = 12) -> str:
    kept = "\n".join(text[:characters].split("\n")[:lines])
    left_out = len(text) - len(kept)
    return text if left_out < 40 else f"{kept}… [{left_out:,} more characters]"


def printable(text: str) -> str:
    """Spell out control characters, which would steer a terminal, and surrogates, which cannot be saved."""
    unsafe = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unsafe, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def escape(text: str) -> str:
    # MathJax pairs delimiters only within one element, so "$5 and $6" stays as it is.
    escaped = re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(printable(text), quote=False))
    escaped = _SHORT_ID.sub(r'<span style="white-space:nowrap">\g<0></span>', escaped)
    return re.sub(r"(?<=\n) +|^  +", lambda indent: "\xa0" * len(indent[0]), escaped).replace("\n", "<br>")


def code(text: str) -> str:
    breakable = escape(text).replace("(", "(<wbr>", 1)  # A long call wraps after its name.
    return f'<code style="background:transparent;padding:0">{breakable}</code>'


def as_json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError):
        return repr(value)


def tint(colour: str, strength: float = 0.14) -> str:
    return f"background:rgba({colour},{strength})"


def card(content: str, colour: str) -> str:
    style = f"{tint(colour, 0.07)};border-left:3px solid rgb({colour});padding:8px 12px;margin:4px 0"
    return f'<div style="{style};max-width:860px">{content}</div>'
