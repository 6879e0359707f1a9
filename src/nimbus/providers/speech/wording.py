"""From a reply as written to a reply as said."""

import re

from nimbus.core.text import whole

MAX_CHARACTERS = 4000  # about four minutes
MAX_MARKDOWN = MAX_CHARACTERS * 8
CUT = "The rest is too long to read aloud."
_ADDRESS = re.compile(r"https?://(?:www\.)?([^\s/?#]+)\S*")
_LAST_SENTENCE_END = re.compile(r".*(?:[.!?]\s|[。！？\n])", re.DOTALL)


def to_be_said(markdown: str) -> str:
    """The words without their marks or code blocks. A long text stops after a sentence, and says so."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    paragraphs = [
        "".join("\n" if part.type.endswith("break") else part.content for part in block.children)
        for block in parser.parse(whole(markdown[:MAX_MARKDOWN]))
        if block.children
    ]
    text = _ADDRESS.sub(r"\1", "\n".join(paragraphs)).strip()
    if len(text) <= MAX_CHARACTERS and len(markdown) <= MAX_MARKDOWN:
        return text
    sentences = _LAST_SENTENCE_END.match(text, endpos=MAX_CHARACTERS)
    start = sentences[0].strip() if sentences else text[:MAX_CHARACTERS]
    return f"{start}\n{CUT}"
