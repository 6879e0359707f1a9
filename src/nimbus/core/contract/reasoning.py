"""Parts a model's reasoning from its answer, where a server has left both in one text."""

import re

_TAGS = "think|thinking|thought|reasoning"
OPENING = re.compile(rf"<(?:{_TAGS})>|\[THINK]")
CLOSING = re.compile(rf"</(?:{_TAGS})>|\[/THINK]")
_BEFORE_A_MENTION = " `'\"“("
_AFTER_A_MENTION = " `'\"”),.;:"


def split_thinking(text: str) -> tuple[str, str]:
    """The reasoning that a text begins with, and the rest."""
    text = text.strip()
    if opening := OPENING.match(text):
        closing = CLOSING.search(text)
        if closing is None:
            return text[opening.end() :].strip(), ""
    else:
        closing = _lone_closing(text)
        if closing is None:
            return "", text
    start = opening.end() if opening else 0
    return text[start : closing.start()].strip(), text[closing.end() :].strip()


def _lone_closing(text: str) -> re.Match[str] | None:
    """Many templates write the opening tag themselves, so the model's text has only the closing one."""
    closing = CLOSING.search(text)
    if closing is None or text.startswith("{"):
        return None
    before, after = text[: closing.start()], text[closing.end() :]
    if OPENING.search(before) or before.count("```") % 2:
        return None
    is_mention = before and after and before[-1] in _BEFORE_A_MENTION and after[0] in _AFTER_A_MENTION
    ends_a_sentence = before.rstrip().endswith((".", "!", "?"))
    return None if is_mention and not ends_a_sentence else closing
