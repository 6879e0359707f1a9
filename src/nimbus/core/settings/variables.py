"""`${VARIABLE}` in a key, a header or a server's variable stands for that variable of the environment."""

import re
from collections.abc import Mapping

REFERENCE = re.compile(r"\$\{(?:env:)?(?P<name>[A-Za-z_]\w*)(?::?-(?P<default>[^{}]*))?\}")


def expand(text: str, environ: Mapping[str, str]) -> str:
    """A reference that has neither a value nor a default stays as it is."""

    def value(reference: re.Match[str]) -> str:
        default = reference[0] if reference["default"] is None else reference["default"]
        return environ.get(reference["name"]) or default

    return REFERENCE.sub(value, text)


def unset(expanded: str) -> str | None:
    """The first variable that `expand` found no value for."""
    reference = REFERENCE.search(expanded)
    return reference["name"] if reference else None
