"""Step 7: weigh each tool against the question, and choose the best."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import get_close_matches
from math import fsum

from toolcourse.practice.conversation import Tool
from toolcourse.practice.reading.caution import objection
from toolcourse.practice.reading.converting import shape
from toolcourse.practice.reading.english import ENQUIRY, IDIOMS, PARTICLES
from toolcourse.practice.reading.filling import MAX_CALLS, Filler, Row
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.vocabulary import NAME, vocabulary
from toolcourse.practice.reading.wanting import signs_of_wanting
from toolcourse.practice.reading.weighing import Signs, weigh
from toolcourse.practice.reading.weights import WANTED
from toolcourse.practice.reading.words import PLAIN, WEAK, Passage, Token, one_starts_other, stem

ENOUGH = 1.0  # the least evidence that can choose a tool
SHORTLIST = 4  # how many tools get their arguments tried
ASKING_IS_CHEAP = 1.5  # to ask for a value does no harm, so it takes this much less than a call


@dataclass(frozen=True)
class Step:
    """A tool, the part of the question that asks for it, and the arguments found there."""

    form: Form
    passage: Passage
    matched: dict[str, float]  # the question's words, and what each was worth
    rows: list[Row]
    signs: Signs
    objection: str

    @property
    def score(self) -> float:
        return weigh(self.signs, WANTED)

    @property
    def only_asks(self) -> bool:
        """Whether it would ask for a value, without inviting an action that nobody wanted."""
        return not self.complete and not (self.form.may_act and self.passage.opens(f"{ENQUIRY}|do "))

    @property
    def complete(self) -> bool:
        return not self.form.missing(self.rows[0])

    @property
    def times(self) -> int:
        """How often a command such as "flip it 3 times" asks for the call, if no argument takes that number."""
        words = " ".join(token.word for token in self.passage.tokens).replace(" twice", " 2 times")
        asked = re.fullmatch(r"[^,;.?!]* (\d\d?) (\w+)(?: ,)?(?: please)?\W*", words)
        commanded = any(token.stem in self.form.verbs for token in self.passage.openers[:1])
        if not (asked and commanded and self.form.is_repeated_by(asked[2])):
            return 1
        if asked[2] != "times" and self.form.missing(()):  # "order 2 pizzas" is not two orders
            return 1
        taken = any(pick.value.unit == asked[2] for pick in self.rows[0].values())
        return 1 if taken else min(int(asked[1]), MAX_CALLS) or 1


def _key(token: Token) -> str:
    if token.kind == "address":
        return "email" if "@" in token.text else "url" if "://" in token.text else "file"
    if re.fullmatch(r"[a-z]['’]s", token.text):  # "how many e's"
        return "letter"
    if token.kind == "code":
        return shape(token.text)
    return token.word if token.word in PARTICLES else token.stem


class Toolbox:
    def __init__(self, tools: tuple[Tool, ...]) -> None:
        self.forms = {tool.name: Form(tool) for tool in tools}
        # An example ID holds for every argument of that name, in any tool.
        shown = {s.name: s.id_examples for form in self.forms.values() for s in form.slots if s.id_examples}
        for form in self.forms.values():
            form.slots = [replace(s, id_examples=s.id_examples or shown.get(s.name, ())) for s in form.slots]
        self.worth = {form: vocabulary(form) for form in self.forms.values()}
        self.verbs = {verb for form in self.worth for verb in form.verbs} - WEAK
        self.sharing = Counter(word for worth in self.worth.values() for word in worth if worth[word] > 0)
        self._steps: dict[tuple[Form, str, tuple[Token, ...]], Step] = {}

    def matches(self, form: Form, passage: Passage) -> dict[str, float]:
        """The words of the passage that speak for the tool or against it, and what each is worth."""
        worth = self.worth.get(form, {})
        found = {}
        for token in passage.tokens:
            if (key := _key(token)) in worth and key not in found:
                found[key] = token.text, self._shared(key, worth[key])
        for word, idiom in IDIOMS.items():
            if (key := stem(word)) in worth and (said := re.search(idiom, passage.said)):
                found.setdefault(key, (said[0], self._shared(key, worth[key])))
        if "_" in form.tool.name and any(token.text == form.tool.name for token in passage.tokens):
            found[form.tool.name] = form.tool.name, 2 * NAME
        return dict(found.values())

    def _shared(self, word: str, worth: float) -> float:
        """A word that several tools share says less about which of them is meant."""
        return float(worth / max(self.sharing[word], 1) ** 0.2)

    def step(self, form: Form, passage: Passage) -> Step:
        """Remembered, as one passage is weighed as a clause, as the whole question, and to explain a refusal."""
        key = form, passage.text, tuple(passage.tokens)
        if key not in self._steps:
            self._steps[key] = self._weighed(form, passage)
        return self._steps[key]

    def _weighed(self, form: Form, passage: Passage) -> Step:
        matched, rows = self.matches(form, passage), Filler(form, passage).rows()
        known = self.worth.get(form, {})
        signs = signs_of_wanting(form, passage, rows, fsum(matched.values()), known)
        verbs = {token.stem for token in passage.openers} & self.verbs
        signs["opens with another tool's verb"] = bool(verbs) and verbs.isdisjoint(form.known)
        return Step(form, passage, matched, rows, signs, objection(form, passage, known))

    def shortlist(self, passage: Passage) -> list[Step]:
        evidence = {form: fsum(self.matches(form, passage).values()) for form in self.worth}
        likely = sorted((f for f in evidence if evidence[f] >= ENOUGH), key=lambda form: -evidence[form])
        return [self.step(form, passage) for form in likely[:SHORTLIST]]

    def best(self, passage: Passage, least: float = 0) -> Step | None:
        steps = [step for step in self.shortlist(passage) if not step.objection]
        best = max(steps, key=lambda step: step.score, default=None)
        return best if best and best.score > least - ASKING_IS_CHEAP * best.only_asks else None

    def respelt(self, passage: Passage) -> Passage:
        """Read a word that no tool has as one that it mistypes ("wether"), shortens ("vol") or lengthens."""
        # Whoever has typed "word" does not mean it by "world".
        telling = sorted(self.sharing.keys() - PLAIN - {token.stem for token in passage.tokens})

        def known(token: Token) -> str:
            word, named = token.stem, token.text != token.word and token is not passage.tokens[0]
            if named or len(word) < 3 or word in self.sharing or word in PLAIN:
                return word
            near = [other for other in telling if other[0] == word[0]]
            found = [other for other in near if one_starts_other(word, other, shortest=5)]
            if passage.careless:
                found += get_close_matches(word, near, 1, 0.83) if len(word) > 3 else []
                found += [other for other in near if len(other) > 5 and other.startswith(word)]
            return next(iter(found), word)

        return Passage(passage.text, [replace(token, stem=known(token)) for token in passage.tokens])
