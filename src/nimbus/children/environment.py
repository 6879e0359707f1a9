"""The environment of a child process, which holds none of our secrets."""

import os
from pathlib import Path

KEPT_VARIABLES = (
    *("HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "TEMP", "TMP"),
)


def environment() -> dict[str, str]:
    """Listed by name, because a secret can be called anything."""
    # A relative entry would find programs among the files that the model can write.
    path = os.pathsep.join(entry for entry in os.get_exec_path() if Path(entry).is_absolute())
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    return {**kept, "PATH": path, "TERM": "dumb"}
