"""Step 1: cut text into tokens, and reduce words to their stems."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby

from snowballstemmer import stemmer  # type: ignore[import-untyped]
from text_to_num import alpha2digit  # type: ignore[import-untyped]

from toolcourse.practice.reading import english

MONTH = (
    r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)
DAY = r"\d\d?(?:st|nd|rd|th)?\b"
FACTOR = r"\d+(?:\.\d+)?"
TERM = rf"(?:(?:{FACTOR})?[xy](?:(?:\^|\*\*)\d)?|{FACTOR})"  # of a polynomial
TOKEN = re.compile(
    rf"""(?:\A1|(?<=\n)\d)[.)]\ (?=[a-z])  # numbers a line, so it is skipped
    |(?P<quote>(?<!\w)(?:"[^"]+"|“[^“”]+”|«[^«»]+»|„[^„“]+“|`[^`]+`
        |['‘](?:[^'‘’]|(?<=\w)['’](?=\w))+['’](?!\w)))
    |(?P<date>\d{{4}}[-/]\d\d[-/]\d\d(?:T[\d:]+)?|\d\d?/\d\d?/\d{{4}}|(?:today|tomorrow|yesterday)\b(?!['’])
        |(?:(?:next|last|this)\ )?(?:mon|tues|wednes|thurs|fri|satur|sun)day\b
        |(?:next|last|this)\ (?:weekend|week|month|year)(?:['’]s)?\b
        |(?:{MONTH}\.?\ {DAY}|{DAY}\ (?:of\ )?{MONTH})(?:,?\ \d{{4}}\b)?)
    |(?P<literal>\[(?:[^\[\]]|\[[^\[\]]*\])+\]|\{{[^{{}}]+\}})
    |(?P<formula>[a-z]{{3,4}}\(\d?x\)|(?=-?[\d.]{{0,9}}[xy](?:\^|\*\*))-?{TERM}(?:\ ?[-+]\ ?{TERM}){{0,9}})
    |(?P<time>\d\d?(?::\d\d)?\ ?[ap]m\b|\d\d?:\d\d\b)
    |(?P<address>https?://\S*[\w/]|[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+
        |(?:[a-z]:)?[\w./~-]{{0,200}}\w\.[a-z]\w+(?:/[\w./-]*\w)?|\d{{1,3}}(?:\.\d+){{2,}}|(?<![\w)])[.~]{{0,2}}(?:/[\w.-]*\w){{2,}})
    |(?P<code>(?!(?<=\d)x\d)[a-z]{{1,12}}(?:[-_][a-z]{{1,12}}){{0,3}}[-_]?\d+(?:[-_]?[a-z\d])*
        |(?<![\d)])(?<![\d)]\ )\+\d{{1,3}}(?:[ -]?\d{{2,6}}){{3,4}}\b|\b(?<![.,])0\d{{1,4}}(?:\ \d{{3,6}}){{1,3}}\b
        |\(\d{{3}}\)\ ?\d{{3}}[ -]\d{{4}}\b
        |\d+(?:-\d+){{2,}}|\d{{3,4}}-\d{{4}}\b|\d{{1,9}}(?![xe]\d)[a-z]{{1,9}}\d[a-z\d]*)
    |(?P<number>(?<![/\d])(?:\d{{1,3}}\ )?[1-7]/[2348](?=\ (?!plus|minus|times|time|and|div|mul)[a-z])
        |[$€£]\d[\d.]{{0,9}}[km]\b
        |(?:(?<![\w)])[-−])?[$€£]?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+|(?<!\w)(?=\.\d))(?:\.\d+)?
        (?:(?:e|\ ?[x×*]\ ?10\^)[-+]?\d\d?\b)?(?:(?:st|nd|rd|th)\b)?)
    |(?P<word>(?<=\d)x(?=\d)|(?:[a-z]\.){{2,}}|(?-i:[A-Z]|St|Dr|Mr|Mrs|Ms)\.(?=\ (?-i:[A-Z]))
        |[a-z]{{1,3}}(?:\^\d)?/[a-z]{{1,3}}(?:\^?\d)?\b|[a-z]{{1,2}}\^\d|[^\W\d]+(?:['’&][^\W\d]+)*)
    |(?P<mark>\*\*|\S|\n)""",
    re.IGNORECASE | re.VERBOSE,
)
BASE_FORMS = dict(map(str.split, english.IRREGULAR.split("|")))
CONTRACTION = re.compile(r"['’](?:s|m|d|re|ll|ve)$")


@dataclass(frozen=True)
class Token:
    kind: str  # a group of TOKEN, or "operator"
    text: str
    start: int
    end: int
    word: str  # in lower case; a number word in digits
    stem: str = ""  # empty if the token has no meaning of its own


@dataclass(frozen=True)
class Passage:
    text: str
    tokens: list[Token]  # of the whole text, or of one part of it

    def word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    @cached_property
    def said(self) -> str:
        text = " ".join(token.text for token in self.tokens[:60] if token.kind != "quote")
        return text.lower().replace("’", "'").strip()

    def opens(self, pattern: str) -> bool:
        return bool(re.match(pattern, self.said))

    @cached_property
    def meant(self) -> set[str]:
        said = {token.stem for token in self.tokens}
        said |= {stem(word) for word, form in english.IDIOMS.items() if re.search(form, self.said)}
        return {other for word in said for other in synonyms(word)}

    @cached_property
    def openers(self) -> list[Token]:
        """The first word of substance in each clause. In a request it is the verb."""
        clauses = (
            list(group) for _, group in groupby(self.tokens, key=lambda token: token.word in english.BREAKS)
        )
        firsts = (next((t for t in clause if t.word not in english.POLITE), None) for clause in clauses)
        return [
            t for t in firsts if t and t.stem and (t.word == t.stem or not t.word.endswith(("ing", "ed")))
        ]

    @cached_property
    def careless(self) -> bool:
        """Whether capitals say nothing about names."""
        return self.text[:1].islower() or self.text.isupper()


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(stemmer("english").stemWord(BASE_FORMS.get(word, word)[:40]))


@lru_cache(maxsize=5_000)
def stems(text: str) -> tuple[str, ...]:
    """The meaningful words of a name or description, with snake_case and CamelCase taken apart."""
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return tuple(dict.fromkeys(stem(word) for word in words if word not in english.FILLERS))


WEAK = frozenset(stems(f"{english.ASKING} {english.VAGUE}"))
PLAIN = WEAK.union(stems(english.COMMON))
COMMANDS = frozenset(stems(english.ACTING)) - WEAK


@lru_cache(maxsize=20_000)
def synonyms(word: str) -> tuple[str, ...]:
    groups = (group for group in map(stems, english.SYNONYMS.split("|")) if word in group)
    return tuple(dict.fromkeys([word, *(other for group in groups for other in group)]))


def one_starts_other(one: str, other: str, shortest: int) -> bool:
    return min(len(one), len(other)) >= shortest and (one.startswith(other) or other.startswith(one))


@lru_cache(maxsize=50_000)
def akin(word: str, others: frozenset[str]) -> bool:
    """Whether a stem is one of the others, a synonym, the start of one or a longer form of one."""
    starts = (one_starts_other(word, other, shortest=4) for other in others)
    return not others.isdisjoint(synonyms(word)) or any(starts)


def abbreviates(one: str, other: str) -> bool:
    """Whether two words are one unit: "kg" and "kilograms"."""
    short, long = sorted((one, other), key=len)
    if short in english.FILLERS or not short[:1].isalpha():
        return False
    letters_in_order = len(short) < 4 and re.match(".*".join(map(re.escape, short)), long)
    return stem(short) == stem(long) or bool(letters_in_order)


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in (match for match in TOKEN.finditer(text) if match.lastgroup):
        kind, word = match.lastgroup or "", CONTRACTION.sub("", match[0].lower()).replace("’", "'")
        token = Token(kind, match[0], match.start(), match.end(), word)
        if word == "%" or (kind == "word" and word not in english.FILLERS):
            token = replace(token, stem=stem(word.replace("%", "percent")))
        elif kind == "date" and word.isalpha():
            token = replace(token, stem=stem(word))
        tokens.append(token)
        if kind == "word":
            _read_number_word(tokens)
        if word == "half":
            _read_half(tokens)
        if word == "dozen":
            _read_dozen(tokens)
        # "Minus" is a sign, unless a number stands before it.
        signed = len(tokens) > 1 and tokens[-1].kind == "number" and tokens[-2].word in ("negative", "minus")
        if signed and not any(map(_ends_an_amount, tokens[-3:-2])):
            tokens[-2:] = [replace(tokens[-1], start=tokens[-2].start, word=f"-{tokens[-1].word}")]
    return [_read_operator(tokens, index) for index in range(len(tokens))]


@lru_cache(maxsize=20_000)
def _in_digits(words: str) -> str:
    digits = alpha2digit(words, "en", 0)
    return digits if re.fullmatch(r"\d[\d.]*", digits) else ""


def ordinal(word: str) -> str:
    """The digits of "third" or "3rd", or nothing."""
    match = re.fullmatch(r"(\d+)(st|nd|rd|th)", alpha2digit(word, "en", 0))
    return match[1] if match else ""


def _read_number_word(tokens: list[Token]) -> None:
    """Turn the last token into a number if it is one, joining "forty" to "two" and "2" to "million"."""
    last = tokens[-1]
    if last.word.endswith("s") or not (digits := _in_digits(last.word)):
        return
    before = tokens[-2].word if len(tokens) > 1 else ""
    if last.word == "one" and (before in english.CHOOSING or ordinal(before)):  # "the second one" is not 1
        return
    tokens[-1] = replace(last, kind="number", word=digits, stem="")
    for size in (2, 3):
        first, *between, _ = tokens[-size:] if len(tokens) >= size else (last, last)
        if first is last or any(token.word not in ("-", "and", "point") for token in between):
            continue
        text = " ".join(token.text for token in tokens[-size:] if token.word != "-")
        joined = _in_digits(text.lower()) if first.kind == "number" else ""
        if size == 2 and re.fullmatch(r"\$?\d{1,3}(\.\d+)?", first.text) and digits.endswith("000"):
            joined = str(float(first.word.lstrip("$")) * float(digits))
        if joined:
            tokens[-size:] = [Token("number", text, first.start, last.end, joined)]
            return


def _read_half(tokens: list[Token]) -> None:
    """Join "two and a half" into one number."""
    whole, *rest = tokens[-4:]
    if whole.word.isdecimal() and [token.word for token in rest] == ["and", "a", "half"]:
        tokens[-4:] = [replace(whole, end=rest[-1].end, word=f"{whole.word}.5")]


def _read_dozen(tokens: list[Token]) -> None:
    """Join "half a dozen", "a dozen" or "two dozen" into one number."""
    words = [token.word for token in tokens[-3:-1]]
    halved, count = words == ["half", "a"], "".join(words[-1:]).replace("a", "1")
    if re.fullmatch(r"\d{1,3}", count):
        said, digits = tokens[-2 - halved :], str(int(count) * (6 if halved else 12))
        text = " ".join(token.text for token in said)
        tokens[-len(said) :] = [Token("number", text, said[0].start, said[-1].end, digits)]


def _ends_an_amount(token: Token) -> bool:
    return token.kind == "number" or token.word in (")", "that", "it", "result", "then", "squared", "cubed")


def _read_operator(tokens: list[Token], index: int) -> Token:
    """Words such as "times" and "product" are arithmetic only beside numbers."""
    token = tokens[index]
    if token.word not in english.OPERATORS:
        return token
    after = [t.word if t.kind != "number" else "1" for t in tokens[index + 1 : index + 3]]
    follows = index > 0 and _ends_an_amount(tokens[index - 1])
    between = follows and (after[:1] in (["1"], ["("]) or token.word in ("squared", "cubed"))
    if between or (token.kind == "word" and after in (["of", "1"], ["between", "1"])):
        return replace(token, kind="operator", stem=stem(english.OPERATORS[token.word]))
    return token
