"""Step 6: list the signs that a question wants a tool. `weights.WANTED` says what each is worth."""

import re
from collections.abc import Container
from itertools import pairwise
from math import fsum, log1p

from toolcourse.practice.reading.english import ACTING, ENQUIRY, HOW_TO, REMARK, SMALL_TALK, WHETHER, WHY
from toolcourse.practice.reading.filling import Row
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.weighing import Signs
from toolcourse.practice.reading.words import COMMANDS, PLAIN, WEAK, Passage, stems, synonyms

LOOSE = ("phrase", "stretch", "rest", "whole", "switch")
FIRM = ("number", "code", "quote", "literal", "formula", "address")
INPUTS = re.compile(r"\b(?:of|for|in|from|based|given|using|by|with|between|on|at|to)\b|[.,]")
SOMEBODY = re.compile(r"(er|or|ist|ian|[ae]nt|ion|name)s?\b|who")
CLASHES = ("a unit of another quantity", "a unit, for a slot with none", "a year, for a slot that wants none")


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
    fits = [pick.fit for slot, pick in first.items() if slot.required]
    yields = INPUTS.split(form.tool.description.partition(" ")[2].lower(), 1)[0]
    side_by_side = list(pairwise(token.stem for token in tokens))
    return {
        "any tool": 1,
        "matched words": log1p(max(evidence, 0)),
        "share of the first sentence that is said": shares[0],
        "share of a later sentence that is said": max(shares[1:], default=0),
        "the whole name is said": bool(name) and passage.meant.issuperset(name),
        "two words of the description, in order": not in_order.isdisjoint(pairwise(described)),
        "opens with the tool's verb": any(token.stem in verbs for token in passage.openers),
        "yes or no, as the tool answers": yes_or_no and passage.opens(rf"{WHETHER}|(does|do|can)\b"),
        "an open question, for a tool that says yes or no": yes_or_no
        and passage.opens(r"(wh(at|ich|o|ose|en|ere|y)|how)s?\b"),
        "a command, for a search": takes_question and commands,
        "no unknown word": not unknown,
        "the name's words are only inside values": any(tokens[index].stem in name for index in used)
        and not any(token.stem in name for token in spare),
        "an unknown word before the name's": any(a in unknown and b in name for a, b in side_by_side),
        "an unknown word after the name's": any(a in name and b in unknown for a, b in side_by_side),
        "a few words only": len(tokens) < 6,
        "an enquiry, for a tool that acts": passage.opens(ENQUIRY) and unasked,
        "asks who, of a tool that names nobody": passage.opens("who") and not SOMEBODY.search(yields),
        "asks how to": passage.opens(HOW_TO),
        "asks whether": passage.opens(f"(?!when){WHETHER}"),
        "asks why": passage.opens(WHY),
        "small talk, with no firm value": passage.opens(SMALL_TALK) and vague and not takes_question,
        "a remark, for a search": passage.opens(REMARK) and takes_question,
        "how well the values fit": min(fsum(max(pick.fit + 2, 0) for pick in firm), 30) / 10,
        "how well the worst required value fits": min(max(min(fits, default=2), -2), 4) / 2,
        "several required values, all given": len(fits) > 1 and not form.missing(first),
        "a value in the wrong unit": any(pick.signs.get(sign) for pick in first.values() for sign in CLASHES),
        "a command to act, for a tool that does not": not form.may_act
        and not passage.opens(r"(put|turn|change) (.* )?in(to)? ")  # these only convert
        and any(t.stem in COMMANDS and t.stem not in known for t in passage.openers[:1]),
        "optional values that are clearly meant": min(
            sum(p.clear and not s.required for s, p in first.items()), 2
        ),
        "a formula, for a tool that takes one": any(
            p.value.kind == s.sort == "formula" for s, p in first.items()
        ),
        "a required value is lacking": bool(form.missing(first)),
        "a firm value is left over": any(token.kind in FIRM for token in spare),
        "several calls": len(rows) > 1,
        "the tool takes no value": not form.slots,
        "the tool takes the whole question": takes_question,
    }
