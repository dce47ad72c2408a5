"""Step 3: find the stretches of a text that could be values, and convert one to suit a slot."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Any

from dateutil import parser

from toolcourse.practice.reading.slots import EXAMPLE_ID, Slot
from toolcourse.practice.reading.words import ARITHMETIC, POINTERS, WEAK, Token, listed, stem, tokenize

INSIDE_NAMES = listed("of the de la le da van von in a to - &")
SYMBOLS = {stem(name): words.split()[0] for name, words in ARITHMETIC.items()} | {"power": "**"}
RELATIVE_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}


@dataclass(frozen=True)
class Value:
    kind: str  # a token's kind, or name, phrase, stretch, tail, formula, option
    first: int  # token positions
    last: int
    text: str

    @property
    def span(self) -> range:
        return range(self.first, self.last + 1)


@dataclass(frozen=True)
class Passage:
    text: str
    tokens: list[Token]

    def word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def value(self, kind: str, first: int, last: int) -> Value:
        text = self.text[self.tokens[first].start : self.tokens[last].end]
        return Value(kind, first, last, text[1:-1] if kind == "quote" else re.sub(r"['’]s$", "", text))


def find_values(passage: Passage, known: frozenset[str]) -> list[Value]:
    """`known` holds the tool's own words, which say what to do and so are not values."""
    values = [
        Value("number", index, index, token.word)
        if token.kind == "number"
        else passage.value(token.kind, index, index)
        for index, token in enumerate(passage.tokens)
        if token.kind not in ("word", "mark", "operator")
    ]
    values += _names(passage, known)
    taken = {index for value in values for index in value.span}
    return [*values, *_phrases(passage, known, taken), *_formulas(passage)]


def _names(passage: Passage, known: frozenset[str]) -> Iterator[Value]:
    """Runs of capitalised words, such as "Rio de Janeiro"."""
    tokens = passage.tokens

    def capital(index: int) -> bool:
        token = tokens[index]
        if token.kind != "word" or token.text.islower() or token.word == "i":
            return False
        if passage.word(index - 1) not in ("", ".", "?", "!", "\n"):
            return True
        alone = (
            passage.word(index + 1) in ("", ".", "?", ",", "and", "is") or token.word != token.text.lower()
        )
        continues = index + 1 < len(tokens) and tokens[index + 1].text.istitle()
        return bool(token.stem) and token.stem not in known | WEAK and (alone or continues)

    runs: list[list[int]] = []
    for index in filter(capital, range(len(tokens))):
        gap = [token.word for token in tokens[runs[-1][-1] + 1 : index][:3]] if runs else ["."]
        possessive = runs and tokens[runs[-1][-1]].text.endswith(("'s", "’s")) and gap
        if INSIDE_NAMES.issuperset(gap) and gap not in (["in"], ["to"]) and len(gap) < 3 and not possessive:
            runs[-1].append(index)
        else:
            runs.append([index])
    for run in runs:
        yield passage.value("name", run[0], run[-1])


def _phrases(passage: Passage, known: frozenset[str], taken: set[int]) -> Iterator[Value]:
    """Runs of the words that are left, the stretch that spans them, and whatever follows a colon."""
    tokens = passage.tokens
    free = [
        index
        for index, token in enumerate(tokens)
        if token.kind == "word" and token.stem and token.stem not in known | WEAK and index not in taken
    ]
    for _, group in groupby(enumerate(free), key=lambda pair: pair[1] - pair[0]):
        run = [index for _, index in group]
        if passage.word(run[0] - 1) not in POINTERS - {"it", "this"}:
            yield passage.value("phrase", run[0], run[-1])
    for index, token in enumerate(tokens[:-1]):
        if token.word in (":", "saying", "says") and tokens[index + 1].kind not in ("quote", "mark"):
            yield passage.value("tail", index + 1, len(tokens) - 1)
            break
    if loose := sorted({*free, *(index for index in taken if tokens[index].kind == "word")}):
        yield passage.value("stretch", loose[0], loose[-1])


def _formulas(passage: Passage) -> Iterator[Value]:
    """Arithmetic for a tool that takes it whole: "3 times 4" becomes "3 * 4"."""

    def symbol(token: Token) -> str:
        if token.word in ("squared", "cubed"):
            return "** 2" if token.word == "squared" else "** 3"
        if token.kind == "number" or token.word in ("(", ")", "+", "-", "*", "/", "**", "^", "%"):
            return token.word
        return SYMBOLS.get(token.stem, "")

    parts = [(i, symbol(t)) for i, t in enumerate(passage.tokens) if t.word not in ("by", "to", "the", "of")]
    for is_formula, group in groupby(parts, key=lambda part: bool(part[1])):
        run = list(group)
        if is_formula and len(run) > 1 and any(symbol[-1].isdigit() for _, symbol in run[:4]):
            written = passage.value("formula", run[0][0], run[-1][0])
            spelt = " ".join(symbol for _, symbol in run)
            if spelt[0] not in "+*/" and spelt[-1] in "0123456789)":
                yield (
                    Value("formula", written.first, written.last, spelt)
                    if re.search("[a-z×÷]", written.text)
                    else written
                )


def find_options(passage: Passage, options: list[Any]) -> Iterator[Value]:
    """The places where the text names one of an enum's options, in any form of the words."""
    said = [token.stem or token.word.strip("'\"“”‘’`") for token in passage.tokens]
    places = [index for index, word in enumerate(said) if word != "-"]
    for option in map(str, options):
        wanted = [t.stem or t.word for t in tokenize(option.replace("_", " ")) if t.word != "-"]
        for at, index in enumerate(places if wanted else []):
            run = places[at : at + len(wanted)]
            if said[index] == option.lower() and (len(option) > 2 or passage.tokens[index].kind != "word"):
                yield Value("option", index, index, option)
            elif said[index] == wanted[0] and [said[i] for i in run] == wanted:
                if passage.tokens[index].stem or len(run) > 1 or passage.tokens[index].text == option:
                    yield Value("option", index, run[-1], option)


def convert(value: Value, slot: Slot, example: str = "") -> Any:
    """The value as the slot wants it, or None if it cannot be that."""
    if slot.options:
        return next((option for option in slot.options if str(option).lower() == value.text.lower()), None)
    if slot.type in ("integer", "number") or (slot.type == "any" and value.kind == "number"):
        number = as_number(value.text) if value.kind in ("number", "quote") else None
        return None if slot.type == "integer" and isinstance(number, float) else number
    if slot.type not in ("string", "any"):
        return None
    if value.kind == "date":
        return as_date(value.text, f"{slot.schema.get('format', '')} {slot.description}")
    if value.kind == "time" and re.search("HH:MM|24", slot.description, re.IGNORECASE):
        return as_date(value.text, "HH:MM")
    return like_example(value.text, example) if value.kind in ("number", "code") else value.text


def as_number(text: str) -> int | float | None:
    digits = re.sub(r"[$€£,]|(?<=\d)(st|nd|rd|th)$", "", text.replace("−", "-"))
    if not re.fullmatch(r"-?(\d{1,100}|\d{0,100}\.\d+)(e-?\d\d?)?", digits):
        return None
    if digits.lstrip("-").isdecimal():
        return int(digits)
    return int(number) if (number := float(digits)).is_integer() and abs(number) < 1e15 else number


def as_date(text: str, wanted: str) -> str:
    """Write a date in the layout that `wanted` shows, else as ISO. With no year it stays as it was said."""
    try:
        if text.lower() in RELATIVE_DAYS:
            if not re.search(r"^date|YY|ISO", wanted, re.IGNORECASE):
                return text
            moment = datetime.combine(date.today() + timedelta(RELATIVE_DAYS[text.lower()]), time())
        else:
            moment = parser.parse(text, default=datetime(4, 1, 1))
    except (ValueError, OverflowError):
        return text
    if wanted == "HH:MM":
        return f"{moment:%H:%M}"
    if moment.year == 4:
        return text
    if wanted.startswith("date-time") or "T" in text[10:11]:
        return moment.isoformat()
    layout = re.search(r"(?:YYYY|MM|DD)([-/.])(?:MM|DD)\1(?:Y{3,4}|DD)", wanted.upper())
    pattern = re.sub("Y+", "%Y", layout[0] if layout else "Y-MM-DD")
    return moment.strftime(pattern.replace("MM", "%m").replace("DD", "%d"))


def like_example(text: str, example: str) -> str:
    """Write an ID as the example does, if it differs only in letter case, punctuation or a missing prefix."""
    for shown in EXAMPLE_ID.findall(example):
        prefix = shown.rstrip("0123456789")
        letters, digits = re.sub(r"[\W\d_]", "", text), re.sub(r"\D", "", text)
        bare = text.isdecimal() and len(text) == len(shown) - len(prefix)
        if bare or (letters.lower() == re.sub(r"[\W_]", "", prefix).lower() and text.endswith(digits)):
            return prefix + digits
    return text


def shape(text: str) -> str:
    return re.sub(r"\d+", "9", text.upper())
