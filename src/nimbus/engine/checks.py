"""One row of `nimbus doctor` and the Health page."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str = ""
    page: str = ""  # where in the web app it is mended
