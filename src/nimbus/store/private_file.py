import os
from pathlib import Path


def write_private(path: Path, text: str) -> None:
    """Only the owner can read it, and a crash leaves the old text or the new."""
    path = path.resolve()  # a link into a dotfiles folder stays a link
    draft = path.with_name(f".{path.name}.new")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
