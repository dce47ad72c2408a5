"""Step 6: list the signs that a question wants a tool. `weights.WANTED` says what each is worth."""

import re
from collections.abc import Container
from itertools import pairwise
from math import fsum, log1p

from toolcourse.practice.reading.english import ACTING, ENQUIRY, REMARK, SMALL_TALK, WHETHER, WHY
from toolcourse.practice.reading.filling import Row
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.weighing import Signs
from toolcourse.practice.reading.words import COMMANDS, PLAIN, WEAK, Passage, stems, synonyms

LOOSE = ("phrase", "stretch", "rest", "whole", "switch")
FIRM = ("number", "code", "quote", "literal", "formula", "address")


def signs_of_wanting(
    form: Form, passage: Passage, rows: list[Row], evidence: float, known: Container[str]
) -> Signs:
    """`evidence` is what the matched words are worth, and `known` holds the stems that speak for the tool."""
    tokens, first = passage.tokens, rows[0]
    picks = [pick for row in rows for pick in row.values()]
    firm = [pick for pick in first.values() if pick.value.kind not in LOOSE]
    vague = all(tokens[pick.value.first].word == "today" for pick in firm)  # "that is all for today"
    takes_question = any(pick.value.kind == "whole" for pick in picks)
    used = {index for pick in picks for index in pick.value.span}
    spare = [token for index, token in enumerate(tokens) if index not in used]
    telling = {token.stem for token in spare if token.kind == "word" and len(token.stem) > 2} - PLAIN
    unknown = {word for word in telling if word not in known and not takes_question}

    name = [word for word in stems(form.tool.name) if word not in WEAK] or sorted(form.slot_words - {"id"})
    described = stems(form.tool.description)
    sentences = [set(stems(sentence)) - WEAK for sentence in re.split(r"\.\s", form.tool.description)[:9]]
    shares = [len(sentence & passage.meant) / max(len(sentence), 1) for sentence in sentences]
    verbs = {other for verb in form.verbs - WEAK for other in synonyms(verb)}
    in_order = set(pairwise(token.stem for token in tokens if token.stem or token.kind == "number"))
    yes_or_no = form.tool.name.startswith(("is_", "has_")) or form.tool.description.startswith(
        ("Check whether", "Check if")
    )
    commands = any(
        t.stem in stems(ACTING) or (t is tokens[0] and t.stem not in known) for t in passage.openers
    )
    unasked = form.acts and not form.verbs & passage.meant
    side_by_side = list(pairwise(token.stem for token in tokens))
    return {
        "any tool": 1,
        "matched words": log1p(max(evidence, 0)),
        "share of the first sentence that is said": shares[0],
        "share of a later sentence that is said": max(shares[1:], default=0),
        "the whole name is said": bool(name) and passage.meant.issuperset(name),
        "two words of the name, in order": not in_order.isdisjoint(pairwise(name)),
        "two words of the description, in order": not in_order.isdisjoint(pairwise(described)),
        "opens with the tool's verb": any(token.stem in verbs for token in passage.openers),
        "yes or no, as the tool answers": yes_or_no and passage.opens(rf"{WHETHER}|(does|do|can)\b"),
        "an open question, for a tool that says yes or no": yes_or_no
        and passage.opens(r"(wh(at|ich|o|ose|en|ere|y)|how)s?\b"),
        "a command, for a search": takes_question and commands,
        "no unknown word": not unknown,
        "an unknown word before the name's": any(a in unknown and b in name for a, b in side_by_side),
        "an unknown word after the name's": any(a in name and b in unknown for a, b in side_by_side),
        "a few words only": len(tokens) < 6,
        "an enquiry, for a tool that acts": passage.opens(ENQUIRY) and unasked,
        "asks why": passage.opens(WHY),
        "small talk, with no firm value": passage.opens(SMALL_TALK) and vague and not takes_question,
        "a remark, for a search": passage.opens(REMARK) and takes_question,
        "how well the values fit": min(fsum(max(pick.fit + 2, 0) for pick in firm), 30) / 10,
        "a command to act, for a tool that does not": not form.may_act
        and not passage.opens(r"(put|turn|change) (.* )?in(to)? ")  # these only convert
        and any(t.stem in COMMANDS and t.stem not in known for t in passage.openers[:1]),
        "optional values that are clearly meant": min(
            sum(p.clear and not s.required for s, p in first.items()), 2
        ),
        "an option is named": any(pick.value.kind == "option" for pick in firm),
        "a formula, for a tool that takes one": any(
            p.value.kind == s.sort == "formula" for s, p in first.items()
        ),
        "a required value is lacking": bool(form.missing(first)),
        "a firm value is left over": any(token.kind in FIRM for token in spare),
        "several calls": len(rows) > 1,
        "the tool takes no value": not form.slots,
        "the tool takes the whole question": takes_question,
    }
