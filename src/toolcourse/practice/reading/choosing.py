"""Step 5: weigh each tool against the question, clause by clause, and plan the calls."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from toolcourse.practice.conversation import Tool
from toolcourse.practice.reading.filling import BREAKS, KINDS, Filler, Form, Row
from toolcourse.practice.reading.slots import EXAMPLE_ID
from toolcourse.practice.reading.values import SYMBOLS, Passage, shape
from toolcourse.practice.reading.words import FILLERS, OPERATORS, WEAK, Token, stem, stems

NAME, DESCRIPTION, ARGUMENT, RULED_OUT = 3.0, 2.0, 1.0, -4.0  # what a word is worth, by where it stands
ENOUGH = 1.0
SHORTLIST = 4  # how many tools get their arguments tried
EXCLUSION = re.compile(
    r"\b(?:not (?:for|to be|meant|intended)|(?:do not|don't|never) (?:use|call)|does not|doesn't|cannot|never for)\b.*"
    r"|^\s*not\b.*|, not\b.*|^\s*for\b.*\buse \w+_\w+.*|\buse \w+_\w+.*|.*\binstead\W*$",
    re.IGNORECASE,
)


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
        worth |= dict.fromkeys([*slot.words, *stems(" ".join(map(str, slot.options)))], ARGUMENT)
        worth |= dict.fromkeys(map(shape, EXAMPLE_ID.findall(form.example(slot))), ARGUMENT)
        if slot.means(KINDS["formula"]):
            worth |= dict.fromkeys(SYMBOLS, DESCRIPTION)
    sentences = re.split(r"(?<=[.;!?])\s|\n\n", tool.description)
    sentences = [" ".join(sentence.split())[:1000] for sentence in sentences]
    wanted = " ".join(EXCLUSION.sub("", sentence) for sentence in sentences)
    # A long description spreads its worth thin, and a heap of keywords, with no grammar, thinner still.
    words = re.findall(r"\w+", wanted.lower())
    heap = len(words) > 7 and sum(word in FILLERS for word in words) < len(words) / 8
    each = DESCRIPTION * (0.5 if heap else max(0.7, min(1, 12 / (len(stems(wanted)) or 1)) ** 0.3))
    worth |= dict.fromkeys(stems(wanted), each) | dict.fromkeys(stems(tool.name), NAME)
    if sum(1 + slot.many for slot in form.slots if slot.type in ("integer", "number", "any")) > 1:
        for word, name in OPERATORS.items():
            if word != "times" and stem(word) in worth:
                worth.setdefault(stem(name), worth[stem(word)] * 0.9)
    for sentence in sentences:
        for excluded in EXCLUSION.findall(sentence):
            plain = re.sub(r"\w+_\w+", "", excluded)
            worth |= {word: RULED_OUT for word in stems(plain) if word not in worth and word not in WEAK}
    return {word: min(value, 0.3) if word in WEAK else value for word, value in worth.items()}


def _key(token: Token) -> str:
    return (
        shape(token.text)
        if token.kind == "code"
        else token.stem or (token.word if token.kind == "date" else "")
    )


class Toolbox:
    def __init__(self, tools: tuple[Tool, ...]) -> None:
        self.worth = {form: vocabulary(form) for form in map(Form, tools)}
        self.forms = {form.tool.name: form for form in self.worth}
        self.sharing = Counter(word for worth in self.worth.values() for word in worth if worth[word] > 0)

    def matches(self, form: Form, passage: Passage) -> dict[str, float]:
        """A word that several tools share says less about which of them is meant."""
        worth = self.worth.get(form, {})
        said = {_key(token): token.text for token in reversed(passage.tokens)}
        found = {
            said[key]: worth[key] / max(self.sharing[key], 1) ** 0.2 for key in reversed(said) if key in worth
        }
        return found | {
            t.text: 2 * NAME for t in passage.tokens if t.text == form.tool.name and "_" in t.text
        }

    def step(self, form: Form, passage: Passage) -> Step:
        matched, rows = self.matches(form, passage), Filler(form, passage).rows()
        filled = sum(min(pick.fit, 4) / 4 for pick in rows[0].values())
        unsaid = set(stems(form.tool.name)) - WEAK - {token.stem for token in passage.tokens}
        score = sum(matched.values()) + filled - 0.7 * len(form.missing(rows[0])) - 0.3 * len(unsaid)
        return Step(form, passage, matched, rows, score)

    def best(self, passage: Passage) -> Step | None:
        evidence = {form: sum(self.matches(form, passage).values()) for form in self.worth}
        likely = sorted((f for f in evidence if evidence[f] >= ENOUGH), key=lambda form: -evidence[form])
        steps = [self.step(form, passage) for form in likely[:SHORTLIST]]
        return max(filter(self._explains, steps), key=lambda step: step.score, default=None)

    def _explains(self, step: Step) -> bool:
        """A chance word in common is not enough when the rest of the question is about something else."""
        used = {index for row in step.rows for pick in row.values() for index in pick.span}
        strange = {
            token.stem
            for index, token in enumerate(step.passage.tokens)
            if token.stem and token.stem not in self.sharing and token.stem not in WEAK and index not in used
        }
        sure = sum(pick.fit >= 1.5 for pick in step.rows[0].values())
        return sum(step.matched.values()) + 1.5 * sure >= ENOUGH + 0.8 * min(len(strange), 4)

    def plan(self, question: Passage) -> list[Step]:
        """A clause starts a new step when it asks for another tool, in words that the last one lacks."""
        tokens = question.tokens
        colon = next((index for index, token in enumerate(tokens) if token.word == ":"), len(tokens))
        cuts = [0, *(i + 1 for i, token in enumerate(tokens[:colon]) if token.word in BREAKS), len(tokens)]
        starts: list[tuple[int, Step]] = []
        for start, end in pairwise(cuts if len(self.forms) > 1 else []):
            step = self.best(Passage(question.text, tokens[start:end]))
            if step and (not starts or self._differs(step, starts[-1][1])):
                starts.append((start if starts else 0, step))
        if len(starts) < 2:
            return [whole] if (whole := self.best(question)) else []
        bounds = pairwise([*(start for start, _ in starts), len(tokens)])
        parts = [Passage(question.text, tokens[start:end]) for start, end in bounds]
        return [self.best(part) or step for part, (_, step) in zip(parts, starts, strict=True)]

    def _differs(self, step: Step, last: Step) -> bool:
        theirs = self.matches(last.form, step.passage)
        fresh = sum(worth - max(theirs.get(word, 0), 0) for word, worth in step.matched.items())
        own = sum(worth - step.form.sharing.get(word, 0) for word, worth in last.matched.items())
        return step.form is not last.form and fresh >= 1.5 and own >= 1.5
