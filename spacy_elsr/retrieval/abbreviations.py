"""Abbreviations that a text defines for itself, as in "Wilson disease (WD)".

The matching rule is Schwartz and Hearst's, from "A Simple Algorithm for Identifying Abbreviation
Definitions in Biomedical Text".
"""

import re
from itertools import groupby

_BRACKETED = re.compile(r"\(\s*([^\s(),;]{2,12})\s*[),;]")
_TOKEN = re.compile(r"[^\s(),;/]+")
_CLAUSE_END = re.compile(r"[.!?:;]\s|[()\n]")
_REACH = 200


def find_abbreviations(text: str) -> dict[str, str]:
    """Map each short form to its long form, in which earlier short forms are spelt out too."""
    long_forms: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        short = match[1]
        if short not in long_forms and short != short.lower():
            before = text[max(match.start() - _REACH, 0) : match.start()]
            if long := _long_form(short, _CLAUSE_END.split(before)[-1].split()):
                long_forms[short] = expand(long, long_forms)
    return long_forms


def expand(name: str, long_forms: dict[str, str]) -> str:
    def spell_out(match: re.Match[str]) -> str:
        token = match[0]
        return long_forms.get(token) or long_forms.get(token.removesuffix("s"), token)

    if "(" in name:  # "Wilson disease (WD)" as one mention already holds its long form.
        return name
    expanded = _TOKEN.sub(spell_out, name)
    # "PIN number" must not end in "number number".
    return name if expanded == name else " ".join(word for word, _ in groupby(expanded.split()))


def _long_form(short: str, words: list[str]) -> str:
    """The shortest run of final words that holds the short form's letters in order."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    words = words[-min(len(letters) + 5, len(letters) * 2) :]
    if not letters or short in words:
        return ""
    last = words[-len(letters) :]
    if sorted(word[0].lower() for word in last) == sorted(letters):
        return " ".join(last)  # Initials, also out of order: "myotonic dystrophy (DM)".
    if short.count(".") == len(letters):
        return ""  # "U.S." can only be initials.
    phrase = " ".join(words)
    for start in reversed([word.start() for word in re.finditer(r"\w+", phrase)]):
        if _holds_in_order(phrase[start:].lower(), letters) and len(phrase) - start > len(short):
            return phrase[start:]
    return ""


def _holds_in_order(phrase: str, letters: list[str]) -> bool:
    rest = iter(phrase)
    return phrase[0] == letters[0] and all(letter in rest for letter in letters)
