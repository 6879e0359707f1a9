"""One readable line for each thing that happens, with the secrets struck out."""

import logging
from pathlib import Path

from nimbus.core.secrets import Secrets

FILE_BYTES = 1 << 20


class _Discreet(logging.Formatter):
    def __init__(self, secrets: Secrets) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        return self._secrets.hide(super().format(record))


def start(secrets: Secrets, file: Path | None) -> None:
    """To standard error or, where that is a person's terminal conversation, to a file."""
    handler: logging.Handler = logging.StreamHandler()
    if file:
        from logging.handlers import RotatingFileHandler

        handler = RotatingFileHandler(file, maxBytes=FILE_BYTES, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(_Discreet(secrets))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("nimbus").setLevel(logging.WARNING if file else logging.INFO)
