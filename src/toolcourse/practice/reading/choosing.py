"""Step 7: weigh each tool against the question, clause by clause, and plan the calls."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from toolcourse.practice.conversation import Tool
from toolcourse.practice.reading.converting import shape
from toolcourse.practice.reading.filling import Filler, Row
from toolcourse.practice.reading.fitting import Signs, weigh
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.vocabulary import NAME, RULED_OUT, vocabulary
from toolcourse.practice.reading.wanting import signs_of_wanting
from toolcourse.practice.reading.weights import WANTED
from toolcourse.practice.reading.words import ASKING, BREAKS, WEAK, Passage, Token, stem, stems

ENOUGH = 1.0  # the least evidence that can choose a tool
SHORTLIST = 4  # how many tools get their arguments tried
DESTROYS = frozenset(stems("cancel delete remove"))
CHANGES = DESTROYS.union(stems("book close create send set update"))
ENQUIRY = re.compile(r"(has|have|is|are|was|did|does|where|when|what|which|how|look|check|show|find)\b")
# A clause that sets the scene asks for no tool of its own.
SCENE = re.compile(r"(an?|my|there (is|are)|(i|we) (have|had|am|was|bought))\b.*\.$|if\b")


@dataclass(frozen=True)
class Step:
    """A tool, the part of the question that asks for it, and the arguments found there."""

    form: Form
    passage: Passage
    matched: dict[str, float]  # the question's words, and what each was worth
    rows: list[Row]
    score: float

    @property
    def complete(self) -> bool:
        return not self.form.missing(self.rows[0])


def _key(token: Token) -> str:
    return shape(token.text) if token.kind == "code" else token.stem


class Toolbox:
    def __init__(self, tools: tuple[Tool, ...]) -> None:
        self.forms = {tool.name: Form(tool) for tool in tools}
        # An example ID holds for every argument of that name, in any tool.
        shown = {s.name: s.id_examples for form in self.forms.values() for s in form.slots if s.id_examples}
        for form in self.forms.values():
            form.slots = [replace(s, id_examples=s.id_examples or shown.get(s.name, ())) for s in form.slots]
        self.worth = {form: vocabulary(form) for form in self.forms.values()}
        self.sharing = Counter(word for worth in self.worth.values() for word in worth if worth[word] > 0)

    def matches(self, form: Form, passage: Passage) -> dict[str, float]:
        """A word that several tools share says less about which of them is meant."""
        worth = self.worth.get(form, {})
        found = {}
        for index, token in enumerate(passage.tokens):
            before = passage.word(index - 1)
            key = stem("price") if (before, token.word) in (("much", "is"), ("much", "are")) else _key(token)
            if token.word == "squared" and key not in worth:
                key = stem(token.word)  # "squared" is a power, and a square
            if key in worth and key not in found:
                denied = before in ("don't", "not", "never") and key in stems(form.tool.name)[:1]
                said = token.text if token.word not in ("is", "are") else f"how much {token.word}"
                found[key] = said, RULED_OUT if denied else worth[key] / max(self.sharing[key], 1) ** 0.2
        if "_" in form.tool.name and any(token.text == form.tool.name for token in passage.tokens):
            found[form.tool.name] = form.tool.name, 2 * NAME
        return dict(found.values())

    def step(self, form: Form, passage: Passage) -> Step:
        matched, rows = self.matches(form, passage), Filler(form, passage).rows()
        filled = sum(min(p.fit + 2, 6) / 6 if p.value.kind != "whole" else -0.5 for p in rows[0].values())
        unsaid = set(stems(form.tool.name)) - WEAK - {"search", "list"} - passage.meant
        score = sum(matched.values()) + filled - 0.7 * len(form.missing(rows[0])) - 0.4 * len(unsaid)
        reads_only = form.tool.name.startswith(tuple(ASKING.split()))  # the safer of two equal tools
        return Step(form, passage, matched, rows, score + 0.3 * reads_only)

    def shortlist(self, passage: Passage) -> list[Step]:
        evidence = {form: sum(self.matches(form, passage).values()) for form in self.worth}
        likely = sorted((f for f in evidence if evidence[f] >= ENOUGH), key=lambda form: -evidence[form])
        return [self.step(form, passage) for form in likely[:SHORTLIST]]

    def signs(self, step: Step) -> Signs:
        evidence = sum(step.matched.values())
        return signs_of_wanting(step.form, step.passage, step.rows, evidence, self.worth[step.form])

    def best(self, passage: Passage) -> Step | None:
        steps = [s for s in self.shortlist(passage) if self.is_safe(s) and weigh(self.signs(s), WANTED) > 0]
        return max(steps, key=lambda step: step.score, default=None)

    def is_safe(self, step: Step) -> bool:
        """To mention a thing is not to ask for a change to it, and one change is not another."""
        verb = next(iter(stems(step.form.tool.name)), "")
        if verb in CHANGES and step.passage.word(0) == "should":
            return False
        if verb in CHANGES - step.passage.meant and (verb in DESTROYS or ENQUIRY.match(step.passage.said)):
            return False
        return step.passage.tokens[0].stem not in DESTROYS - self.worth[step.form].keys()

    def plan(self, question: Passage) -> list[Step]:
        """A clause starts a new step when it asks for another tool, in words that the last one lacks."""
        tokens = question.tokens
        colon = next((index for index, token in enumerate(tokens) if token.word == ":"), len(tokens))
        cuts = [0, *(i + 1 for i, token in enumerate(tokens[:colon]) if token.word in BREAKS), len(tokens)]
        starts: list[tuple[int, Step]] = []
        for start, end in pairwise(cuts if len(self.forms) > 1 else []):
            step = self.best(Passage(question.text, tokens[start:end]))
            worded = any(token.stem for token in tokens[start:end])  # a bare ID goes on a list
            asks = step and worded and not SCENE.match(step.passage.said)
            if step and asks and (not starts or self._differs(step, starts[-1][1])):
                starts.append((start if starts else 0, step))
        if len(starts) < 2:
            return self._chained(whole) if (whole := self.best(question)) else []
        bounds = pairwise([*(start for start, _ in starts), len(tokens)])
        parts = [Passage(question.text, tokens[start:end]) for start, end in bounds]
        return [self.best(part) or step for part, (_, step) in zip(parts, starts, strict=True)]

    def _differs(self, step: Step, last: Step) -> bool:
        """Whether two clauses each ask for their own tool, rather than being two halves of one request."""
        fresh, own = self._lead_over(step, last.form), self._lead_over(last, step.form)
        asks = fresh >= 1.5 or (fresh > 0 and step.complete and step.passage.word(0) in ASKING.split())
        looked_up = last.passage.word(0) in ("look", "check", "find")
        stood_alone = own >= 1.5 or (last.complete and (own > 0.5 or looked_up))
        return step.form is not last.form and asks and stood_alone

    def _lead_over(self, step: Step, rival: Form) -> float:
        theirs = self.matches(rival, step.passage)
        return sum(worth - max(theirs.get(word, 0), 0) for word, worth in step.matched.items())

    def _chained(self, step: Step) -> list[Step]:
        """In "the weather where order 7 is going", one tool's result fills another's argument."""
        for form in self.forms.values():
            matched = self.matches(form, step.passage)
            named = any(worth > 2.2 for word, worth in matched.items() if word not in step.matched)
            if form is step.form or not named:
                continue
            other = self.step(form, step.passage)
            first, then = (step, other) if step.complete else (other, step)
            heads = [step.passage.text.find(max(s.matched, key=s.matched.__getitem__)) for s in (then, first)]
            if first.complete and first.rows[0] and not then.complete and heads[0] < heads[1]:
                return [first, then]
        return [step]
