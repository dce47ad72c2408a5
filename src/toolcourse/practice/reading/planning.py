"""Step 8: cut a question that asks for several tools into steps. `weights.ANOTHER` says where."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import pairwise
from math import fsum

from toolcourse.practice.reading.choosing import Step, Toolbox
from toolcourse.practice.reading.english import BREAKS, SCENE
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.weighing import Signs, weigh
from toolcourse.practice.reading.weights import ANOTHER
from toolcourse.practice.reading.words import WEAK, Passage, synonyms

LENIENCE = -4.0  # a clause may lean on the rest of the question, so it can score this low


def plan(toolbox: Toolbox, question: Passage) -> list[Step]:
    """A clause starts a new step when it asks for another tool, in words that the last one lacks."""
    starts: list[tuple[int, Step]] = []
    for start, step in clauses(toolbox, question):
        last = starts[-1][1] if starts else None
        if not last:
            starts.append((0, step))
        elif step.form is not last.form and (
            _commands(last, step) or weigh(parting(toolbox, question, last, step), ANOTHER) > 0
        ):
            starts.append((start, step))
        elif step.score > last.score:
            starts[-1] = starts[-1][0], step
    if len(starts) < 2:
        return _chained(toolbox, whole) if (whole := toolbox.best(question)) else []
    bounds = pairwise([*(start for start, _ in starts), len(question.tokens)])
    parts = [Passage(question.text, question.tokens[start:end]) for start, end in bounds]
    return [toolbox.step(step.form, part) for part, (_, step) in zip(parts, starts, strict=True)]


def clauses(toolbox: Toolbox, question: Passage) -> Iterator[tuple[int, Step]]:
    """Where each clause starts, and its likeliest tool. What follows a colon is text, not a request."""
    tokens = question.tokens
    colon = next((index for index, token in enumerate(tokens) if token.word == ":"), len(tokens))
    cuts = [0, *(i + 1 for i, token in enumerate(tokens[:colon]) if token.word in BREAKS), len(tokens)]
    for start, end in pairwise(cuts if len(toolbox.forms) > 1 else []):
        clause = Passage(question.text, tokens[start:end])
        # A bare ID or amount goes on a list.
        worded = any(token.stem and token.word != "%" for token in clause.tokens)
        if worded and not clause.opens(SCENE) and (step := toolbox.best(clause, LENIENCE)):
            yield start, step


def parting(toolbox: Toolbox, question: Passage, last: Step, step: Step) -> Signs:
    """The signs that two clauses each ask for their own tool, and are not two halves of one request."""
    start, end = last.passage.tokens[0].start, step.passage.tokens[-1].end
    tokens = [token for token in question.tokens if start <= token.start < end]
    both = toolbox.step(last.form, Passage(question.text, tokens))
    second = len(tokens) - len(step.passage.tokens)
    taken = {slot for slot, pick in both.rows[0].items() if pick.clear and pick.value.first >= second}
    return {
        "any two clauses": 1,
        "the first wants its tool": min(last.score, 4) / 2,
        "the first has words that the other tool lacks": min(_lead_over(toolbox, last, step.form), 4) / 2,
        "the second has words that the other tool lacks": min(_lead_over(toolbox, step, last.form), 4) / 2,
        "the first has its values": last.complete,
        "the first does better with both clauses": max(min(both.score - last.score, 4), -4) / 2,
        "the second clause adds an argument to the first": bool(taken - last.rows[0].keys())
        and not step.signs["the whole name is said"],
        "the second has its values": step.complete,
        "the first tool must not serve the second": bool(toolbox.step(last.form, step.passage).objection),
    }


def _commands(last: Step, step: Step) -> bool:
    """In "read it and write it down" each clause opens with its own tool's verb, whatever values it lacks."""
    verbs = [
        {t.stem for t in each.passage.openers if each.form.verbs.intersection(synonyms(t.stem))}
        for each in (last, step)
    ]
    differs = bool(verbs[1] - last.form.known - WEAK) or last.form.acts != step.form.acts
    return all(verbs) and differs and step.score > 0


def _lead_over(toolbox: Toolbox, step: Step, rival: Form) -> float:
    theirs = toolbox.matches(rival, step.passage)
    return fsum(worth - max(theirs.get(word, 0), 0) for word, worth in step.matched.items())


def _chained(toolbox: Toolbox, step: Step) -> list[Step]:
    """In "the weather where order 7 is going", one tool's result fills another's argument."""
    for form in toolbox.forms.values():
        matched = toolbox.matches(form, step.passage)
        named = any(worth > 2.2 for word, worth in matched.items() if word not in step.matched)
        if form is step.form or not named:
            continue
        if (other := toolbox.step(form, step.passage)).objection:
            continue
        # A word that asks for one of the tools is no value for the other.
        one, other = _without(step, matched), _without(other, step.matched)
        then, first = sorted((one, other), key=_head)
        between = step.passage.text[_head(then) : _head(first)]
        # In "the root of the square of 4", the 4 is the square's.
        if re.search(r"\b(of|in|for) the $", between):
            taken = {pick.value.first for pick in first.rows[0].values()}
            then = replace(then, rows=[{s: p for s, p in then.rows[0].items() if p.value.first not in taken}])
        if between and first.complete and first.rows[0] and not then.complete:
            return [first, then]
    return [step]


def _head(step: Step) -> int:
    """Where the word stands that speaks most for the tool."""
    return step.passage.text.find(max(step.matched, key=step.matched.__getitem__))


def _without(step: Step, words: Container[str]) -> Step:
    rows = [
        {s: p for s, p in row.items() if p.value.kind != "phrase" or p.value.text not in words}
        for row in step.rows
    ]
    return replace(step, rows=rows)
