"""The readable text of a file or a web page. These functions can take seconds: call them in a thread."""

import io
import json

from nimbus.core.errors import Refused
from nimbus.core.text import whole

PDF_PAGES = 500
PDF_CHARACTERS = 2_000_000


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def text_of(data: bytes) -> str:
    """The text of a PDF or a text file, with plain line ends."""
    text = _pdf_text(data) if is_pdf(data) else _decoded(data)
    if "\0" in text:
        raise Refused("It is neither a PDF nor text.")
    return whole(text).replace("\r\n", "\n").replace("\r", "\n")


def article_of(page: bytes | str, url: str) -> str:
    """A page's title and main text as Markdown, without its menus and scripts."""
    import trafilatura

    text = trafilatura.extract(page, url, output_format="markdown", include_links=True, favor_recall=True)
    if not text:
        raise Refused("The page has no readable text. It may need a browser that runs its scripts.")
    tree = trafilatura.load_html(page)
    title = tree.findtext(".//title", "").strip() if tree is not None else ""
    return f"{title}\n\n{text}".strip()


def _decoded(data: bytes) -> str:
    """Unicode in any of its forms. An older code page cannot be told from the bytes, so it is refused."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise Refused("It is neither a PDF nor Unicode text. If it is text, save it as UTF-8.") from None


def _pdf_text(data: bytes) -> str:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    parts: list[str] = []
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        for number, page in enumerate(pages, 1):
            if number > PDF_PAGES or sum(map(len, parts)) > PDF_CHARACTERS:
                parts.append(f"(Pages {number} to {len(pages)} are left out: the PDF is too long.)")
                break
            if text := page.extract_text().replace("\0", "").strip():
                parts.append(f"(page {number})\n{text}")
    except (FileNotDecryptedError, DependencyError):
        raise Refused("The PDF is locked with a password.") from None
    except Exception:  # pypdf meets a damaged file with errors of every type
        raise Refused("The PDF is damaged and cannot be read.") from None
    if not parts:
        raise Refused("The PDF has no text; it may be a scan. Its pages can be read if sent as images.")
    return "\n\n".join(parts)
