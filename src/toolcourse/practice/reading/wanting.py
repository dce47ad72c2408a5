"""Step 6: list the signs that a question wants a tool. `weights.WANTED` says what each is worth."""

from collections.abc import Container
from itertools import pairwise
from math import fsum, log1p

from toolcourse.practice.reading.english import ACTING, ENQUIRY, REMARK, SMALL_TALK, WHY
from toolcourse.practice.reading.filling import Row
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.weighing import Signs
from toolcourse.practice.reading.words import PLAIN, WEAK, Passage, stems, synonyms

LOOSE = ("phrase", "stretch", "whole", "switch")
FIRM = ("number", "code", "quote", "literal", "formula", "address")


def signs_of_wanting(
    form: Form, passage: Passage, rows: list[Row], evidence: float, known: Container[str]
) -> Signs:
    """`evidence` is what the matched words are worth, and `known` holds the stems that speak for the tool."""
    tokens, first = passage.tokens, rows[0]
    picks = [pick for row in rows for pick in row.values()]
    firm = [pick for pick in first.values() if pick.value.kind not in LOOSE]
    fits = [pick.fit for slot, pick in first.items() if slot.required and not pick.items]
    takes_question = any(pick.value.kind == "whole" for pick in picks)
    used = {index for pick in picks for index in pick.value.span}
    spare = [token for index, token in enumerate(tokens) if index not in used]
    telling = {token.stem for token in spare if token.kind == "word" and len(token.stem) > 2} - PLAIN
    unknown = {word for word in telling if word not in known and not takes_question}

    titled, described = stems(form.tool.name), stems(form.tool.description)
    name = [word for word in titled if word not in WEAK] or sorted(form.slot_words - {"id"})
    summary = set(stems(form.tool.description.split(". ")[0])) - WEAK
    verbs = {*titled[:1], *described[:1]}
    in_order = set(pairwise(token.stem for token in tokens if token.stem))
    side_by_side = list(pairwise(token.stem for token in tokens))
    return {
        "any tool": 1,
        "matched words": log1p(max(evidence, 0)),
        "share of the description that is said": len(summary & passage.meant) / max(len(summary), 1),
        "the whole name is said": bool(name) and passage.meant.issuperset(name),
        "two words of the name, in order": not in_order.isdisjoint(pairwise(name)),
        "two words of the description, in order": not in_order.isdisjoint(pairwise(described)),
        "opens with the tool's verb": any(t.stem in synonyms(v) for t in tokens[:1] for v in verbs - WEAK),
        "no unknown word": not unknown,
        "an unknown word before the name's": any(a in unknown and b in name for a, b in side_by_side),
        "an unknown word after the name's": any(a in name and b in unknown for a, b in side_by_side),
        "a few words only": len(tokens) < 6,
        "an enquiry, for a tool that acts": passage.opens(ENQUIRY)
        and bool(verbs & set(stems(ACTING)))
        and not verbs & passage.meant,
        "asks why": passage.opens(WHY),
        "small talk, with no firm value": passage.opens(SMALL_TALK) and not firm and not takes_question,
        "a remark, for a search": passage.opens(REMARK) and takes_question,
        "how well the values fit": min(fsum(max(pick.fit + 2, 0) for pick in firm), 30) / 10,
        "the worst required value fits": max(min(min(fits, default=0), 6), -6) / 4,
        "an option is named": any(pick.value.kind == "option" for pick in firm),
        "a required value is lacking": bool(form.missing(first)),
        "a firm value is left over": any(token.kind in FIRM for token in spare),
        "several calls": len(rows) > 1,
        "the tool takes no value": not form.slots,
        "the tool takes the whole question": takes_question,
    }
