"""The words that speak for a tool, and those that its description rules out."""

import re

from toolcourse.practice.reading.converting import shape
from toolcourse.practice.reading.english import OPERATORS, PARTICLES, PREPOSITIONS, listed
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.values import SYMBOLS
from toolcourse.practice.reading.words import WEAK, stem, stems, synonyms

NAME, DESCRIPTION, ARGUMENT, RULED_OUT = 3.0, 2.0, 1.0, -4.0  # what a word is worth, by where it stands
GRAMMAR = PREPOSITIONS | listed("a an the and or is are it its if as that this with when whether")
EXCLUSION = re.compile(
    r"\b(?:not (?:for|to be|meant|intended)|(?:do not|don't|never) (?:use|call)|never for)\b.*|(?:,| but) not\b.*"
    r"|\((?:no|not)\b[^)]*\)"
    r"|^(?:it |this |this tool )?(?:not|does not|doesn't|cannot)\b.*"
    r"|^for\b.*\buse \w+_\w+.*|\buse \w+_\w+.*|.*\binstead\W*$",  # it sends the reader to another tool
    re.IGNORECASE,
)


def vocabulary(form: Form) -> dict[str, float]:
    """What each stem is worth as a sign that this tool is wanted."""
    tool = form.tool
    worth: dict[str, float] = {}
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
    worth |= dict.fromkeys(PARTICLES.intersection(tool.name.split("_")[1:]), 0.7 * ARGUMENT)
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
