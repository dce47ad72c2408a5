"""Step 6: weigh each tool against the question, clause by clause, and plan the calls."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from toolcourse.practice.conversation import Tool
from toolcourse.practice.reading.filling import Filler, Row
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.values import SYMBOLS, shape
from toolcourse.practice.reading.words import (
    ASKING,
    BREAKS,
    OPERATORS,
    PREPOSITIONS,
    WEAK,
    Passage,
    Token,
    listed,
    stem,
    stems,
    synonyms,
)

NAME, DESCRIPTION, ARGUMENT, RULED_OUT = 3.0, 2.0, 1.0, -4.0  # what a word is worth, by where it stands
ENOUGH = 1.0

SHORTLIST = 4  # how many tools get their arguments tried
GRAMMAR = PREPOSITIONS | listed("a an the and or is are it its if as that this with when whether")
DESTROYS = frozenset(stems("cancel delete remove"))
CHANGES = DESTROYS.union(stems("book close create send set update"))
EXCLUSION = re.compile(
    r"\b(?:not (?:for|to be|meant|intended)|(?:do not|don't|never) (?:use|call)|does not|doesn't|cannot|never for)\b.*"
    r"|^\s*not\b.*|, not\b.*|^\s*for\b.*\buse \w+_\w+.*|\buse \w+_\w+.*|.*\binstead\W*$",
    re.IGNORECASE,
)


# Openings that ask for general knowledge or an opinion, that only make a remark, or that set the scene.
GENERAL = re.compile(
    r"(who|how (?!much|many|about)\w+|what (makes|causes)|what('s| is) (an?|your)|what are (?!the|my|your)|should|can i"
    r"|is it \w+ to|(do|are) you(?! have| sell)|i am|i'm|i was|explain|tell me about|where (was|were|did)"
    r"|(is|are|wh\w+)\b.*\b(good|bad|better|worse|best|worst|favou?rite))\b[^.?!]*\W*$|.*difference between"
)
REMARK = re.compile(
    r"(why|thanks?|that('s| is| was)|i (really )?(love|like|hate|think|enjoy)|my \w+ is called"
    r"|(is|are) .*er than [a-z])"
    r"[^.?!]*\W*$"
)
ENQUIRY = re.compile(r"(has|have|is|are|was|did|does|where|when|what|which|how|look|check|show|find)\b")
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


def vocabulary(form: Form) -> dict[str, float]:
    """What each stem is worth as a sign that this tool is wanted."""
    tool, worth = form.tool, {}
    for slot in form.slots:
        worth |= dict.fromkeys(slot.about, ARGUMENT * 0.7)
    for slot in form.slots:
        worth |= dict.fromkeys(slot.words, ARGUMENT)
        if slot.sort == "formula":
            worth |= dict.fromkeys(SYMBOLS, DESCRIPTION)
    sentences = re.split(r"(?<=[.;!?])\s|\n\n", tool.description)
    sentences = [re.sub(r"^Returns?\b", "", " ".join(sentence.split())[:1000]) for sentence in sentences]
    for sentence in sentences:
        wanted = re.sub(r"\bnot \w+", "", EXCLUSION.sub("", sentence))
        # A heap of keywords, with no grammar to hold it together, is worth little.
        words = re.findall(r"\w+", wanted.lower())
        heap = len(words) > 6 and sum(word in GRAMMAR for word in words) < len(words) / 12
        worth |= {word: max(0.6 if heap else DESCRIPTION, worth.get(word, 0)) for word in stems(wanted)}
    worth |= dict.fromkeys(stems(tool.name), NAME)
    if sum(1 + slot.many for slot in form.slots if slot.type in ("integer", "number", "any")) > 1:
        for word, name in OPERATORS.items():
            if word != "times" and stem(word) in worth:
                worth.setdefault(stem(name), worth[stem(word)] * 0.9)
    worth = {other: worth[word] * 0.7 for word in worth for other in synonyms(word)} | worth
    for sentence in sentences:
        for excluded in EXCLUSION.findall(sentence):
            plain = re.sub(r"\w+_\w+", "", excluded)
            worth |= {word: RULED_OUT for word in stems(plain) if word not in worth and word not in WEAK}
    worth |= dict.fromkeys(WEAK.intersection(worth), 0.3)
    for slot in form.slots:
        worth |= {shape(example): DESCRIPTION for example in slot.id_examples}
        worth |= {
            word: 1.3 * ARGUMENT
            for word in stems(" ".join(map(str, slot.options)))
            if 0 <= worth.get(word, 0) < 1
        }
    return worth


def _key(token: Token) -> str:
    return shape(token.text) if token.kind == "code" else token.stem


def _said(passage: Passage) -> str:
    return (
        passage.text[passage.tokens[0].start : passage.tokens[-1].end][:300].lower().replace("’", "'").strip()
    )


def _meant(passage: Passage) -> set[str]:
    return {word for token in passage.tokens for word in synonyms(token.stem)}


def _unsaid(form: Form, passage: Passage) -> int:
    """How many telling words of the tool's name the passage lacks."""
    return len(set(stems(form.tool.name)) - WEAK - {"search", "list"} - _meant(passage))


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
            if key in worth and key not in found:
                denied = before in ("don't", "not", "never") and key in stems(form.tool.name)[:1]
                said = token.text if token.word not in ("is", "are") else f"how much {token.word}"
                found[key] = said, RULED_OUT if denied else worth[key] / max(self.sharing[key], 1) ** 0.2
        return dict(found.values()) | {
            t.text: 2 * NAME for t in passage.tokens if t.text == form.tool.name and "_" in t.text
        }

    def step(self, form: Form, passage: Passage) -> Step:
        matched, rows = self.matches(form, passage), Filler(form, passage).rows()
        filled = sum(min(p.fit, 4) / 4 if p.value.kind != "whole" else -0.5 for p in rows[0].values())
        score = (
            sum(matched.values()) + filled - 0.7 * len(form.missing(rows[0])) - 0.4 * _unsaid(form, passage)
        )
        reads_only = form.tool.name.startswith(tuple(ASKING.split()))  # the safer of two equal tools
        return Step(form, passage, matched, rows, score + 0.3 * reads_only)

    def best(self, passage: Passage) -> Step | None:
        evidence = {form: sum(self.matches(form, passage).values()) for form in self.worth}
        likely = sorted((f for f in evidence if evidence[f] >= ENOUGH), key=lambda form: -evidence[form])
        steps = [self.step(form, passage) for form in likely[:SHORTLIST]]
        return max(filter(self._explains, steps), key=lambda step: step.score, default=None)

    def _explains(self, step: Step) -> bool:
        """A chance word in common is not enough when the rest of the question is about something else."""
        picks = [pick for row in step.rows for pick in row.values()]
        evidence, text = sum(step.matched.values()), _said(step.passage)
        if any(pick.value.kind == "whole" for pick in picks):
            return evidence >= 1.5
        firm = any(pick.value.kind not in ("phrase", "stretch") for pick in picks)
        # To mention a thing is not to ask for a change to it, and one change is not another.
        verb = next(iter(stems(step.form.tool.name)), "")
        if verb in CHANGES - _meant(step.passage) and (ENQUIRY.match(text) or not firm or verb in DESTROYS):
            return False
        if step.passage.tokens[0].stem in DESTROYS - self.worth[step.form].keys():
            return False
        chat = REMARK.match(text) or (not firm and GENERAL.match(text))
        used = {index for pick in picks if not chat for index in pick.value.span}
        left = {token.stem for index, token in enumerate(step.passage.tokens) if index not in used} - {
            "",
            *WEAK,
        }
        doubt = 0.85 * min(len(left - self.sharing.keys()), 4) + 0.3 * _unsaid(step.form, step.passage)
        return evidence + (-3 if chat else 1.2 if firm else -0.4) >= ENOUGH + doubt

    def plan(self, question: Passage) -> list[Step]:
        """A clause starts a new step when it asks for another tool, in words that the last one lacks."""
        tokens = question.tokens
        colon = next((index for index, token in enumerate(tokens) if token.word == ":"), len(tokens))
        cuts = [0, *(i + 1 for i, token in enumerate(tokens[:colon]) if token.word in BREAKS), len(tokens)]
        starts: list[tuple[int, Step]] = []
        for start, end in pairwise(cuts if len(self.forms) > 1 else []):
            step = self.best(Passage(question.text, tokens[start:end]))
            if (
                step
                and not SCENE.match(_said(step.passage))
                and (not starts or self._differs(step, starts[-1][1]))
            ):
                starts.append((start if starts else 0, step))
        if len(starts) < 2:
            return self._chained(whole) if (whole := self.best(question)) else []
        bounds = pairwise([*(start for start, _ in starts), len(tokens)])
        parts = [Passage(question.text, tokens[start:end]) for start, end in bounds]
        return [self.best(part) or step for part, (_, step) in zip(parts, starts, strict=True)]

    def _differs(self, step: Step, last: Step) -> bool:
        theirs = self.matches(last.form, step.passage)
        fresh = sum(worth - max(theirs.get(word, 0), 0) for word, worth in step.matched.items())
        ours = self.matches(step.form, last.passage)
        own = sum(worth - max(ours.get(word, 0), 0) for word, worth in last.matched.items())

        own_verb = step.passage.word(0) in ASKING.split() and step.complete
        apart = own >= 1.5 or (
            last.complete and (own > 0.5 or last.passage.word(0) in ("look", "check", "find"))
        )
        return step.form is not last.form and (fresh >= 1.5 or own_verb and fresh > 0) and apart

    def _chained(self, step: Step) -> list[Step]:
        """ "The weather where order 7 is going" needs one tool's result to fill another's argument."""
        for form in self.forms.values():
            matched = self.matches(form, step.passage)
            if form is step.form or not any(
                worth > 2.2 for word, worth in matched.items() if word not in step.matched
            ):
                continue
            other = self.step(form, step.passage)
            first, then = (step, other) if step.complete else (other, step)
            heads = [step.passage.text.find(max(s.matched, key=s.matched.__getitem__)) for s in (then, first)]
            if first.complete and first.rows[0] and not then.complete and heads[0] < heads[1]:
                return [first, then]
        return [step]
