"""Step 6: list the signs that a question wants a tool at all. `weights.WANTED` says what each is worth."""

import re
from collections.abc import Container
from itertools import pairwise
from math import log

from toolcourse.practice.reading.filling import Row
from toolcourse.practice.reading.fitting import Signs
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.words import WEAK, Passage, stems

MANNERS = {
    "asks how": r"(how (?!much|many|about|is|are)\w+|explain)\b",
    "asks why": r"(why|what (makes|causes))\b",
    "asks for advice": r"(should|can i|do you|is it \w+ to)\b",
    "asks who": r"who\b",
    "asks what a thing is": r"what('s| is) (an?|your)\b|what are (?!the|my)|.*difference between",
    "holds an opinion": r".*\b(good|bad|great|better|best|worst|favou?rite|love|hate|think|\w+er than)\b",
    "makes a remark": r"(i|my|you|that|this|it|thanks?)\b(?! (want|need|would|like to)|'d)[^.?!]*[.!]*$",
}


def signs_of_wanting(
    form: Form, passage: Passage, rows: list[Row], evidence: float, known: Container[str]
) -> Signs:
    """`evidence` is what the matched words are worth, and `known` holds the stems that speak for the tool."""
    tokens, picks = passage.tokens, [pick for row in rows for pick in row.values()]
    firm = [pick for pick in picks if pick.value.kind not in ("phrase", "stretch", "whole")]
    takes_question = any(pick.value.kind == "whole" for pick in picks)
    used = {index for pick in picks for index in pick.value.span}
    spare = [token for index, token in enumerate(tokens) if index not in used]
    telling = [token.stem for token in spare if token.kind == "word" and token.stem not in WEAK | {""}]
    unknown = {word for word in telling if word not in known and not takes_question}
    name = set(stems(form.tool.name)) - WEAK or {w for slot in form.slots for w in slot.words} - {"id"}
    summary = set(stems(form.tool.description.split(". ")[0])) - WEAK
    fits = [pick.fit for slot, pick in rows[0].items() if slot.required]
    manners = {sign: float(bool(re.match(pattern, passage.said))) for sign, pattern in MANNERS.items()}
    return manners | {
        "any tool": 1,
        "matched words": log(max(evidence, 1)),
        "share of the description that is said": len(summary & passage.meant) / max(len(summary), 1),
        "an unknown word beside the name's": any(
            {a.stem, b.stem} & unknown and {a.stem, b.stem} & name for a, b in pairwise(tokens)
        ),
        "the whole name is said": bool(name) and name <= passage.meant,
        "opens with the tool's verb": tokens[0].stem in set(stems(form.tool.name)[:1]) - WEAK,
        "no unknown word": not unknown,
        "loose words, where names have capitals": not passage.careless
        and any(p.value.kind == "phrase" and s.sort in ("place", "proper") for s, p in rows[0].items()),
        "small talk for a search": takes_question and bool(manners["makes a remark"]),
        "unknown words": min(len(unknown), 4) / 2,
        "firm values": min(len(firm), 4) / 2,
        "no firm value, and a manner of small talk": not firm and any(manners.values()),
        "the worst required value fits": max(min(min(fits, default=0), 4), -4) / 4,
        "a required value is lacking": bool(form.missing(rows[0])),
        "a firm value is left over": any(
            token.kind in ("number", "code", "quote", "literal", "formula") for token in spare
        ),
        "the tool takes the whole question": takes_question,
    }
