"""Sentence boundaries, for text in which nothing else has set them."""

import re

# A stop after a short capitalised word ends no sentence. One opening set makes the scan quick.
_END = re.compile(
    r"[.!?\n。！？](?:(?<=[。！？])|(?:(?<=\n)\s*"
    r"|(?<!\n)(?<!\b[A-Z].)(?<!\b[A-Z][a-z].)(?<!\b[A-Z][a-z]{2}.)[\"')”]?\s+)(?=[^\sa-z]))"
)


def guess_sentence_starts(text: str) -> tuple[int, ...]:
    return (0, *(end.end() for end in _END.finditer(text)))


def first_sentence(text: str) -> str:
    return text[: end.end()].rstrip() if (end := _END.search(text)) else text
