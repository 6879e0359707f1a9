"""From the `model` setting to a GGUF file on this machine."""

import re
import time
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from nimbus.core.errors import NotFound, Refused, Unavailable
from nimbus.providers import downloads
from nimbus.providers.downloads import Progress, unreported
from nimbus.providers.local import choices
from nimbus.providers.local.choices import CHOICES, RECOMMENDED, SMALL, Choice

RETRY_SECONDS = 24 * 3600
WEAK = f"{SMALL.name} is a weak model: it is given no tools, and makes mistakes."
NOT_INSTALLED = (
    "The local model's runtime is not installed. "
    "In a clone of Nimbus, start with ./run, or run: pip install '.[local]'"
)

_HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/(.+\.gguf)", re.IGNORECASE)
_NOT_A_MODEL = re.compile(r"^\.|mmproj|-(?!00001)\d{5}-of-\d{5}", re.IGNORECASE)  # hidden, vision, later part


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    path: Path
    warning: str = ""

    @property
    def is_weak(self) -> bool:
        """Offered tools, it calls them at random and then answers their errors instead of the question."""
        return self.name == SMALL.name


def runtime_is_installed() -> bool:
    return find_spec("xllamacpp") is not None


def obtain(folder: Path, wanted: str, progress: Progress = unreported) -> Model:
    """Find or download the model. It blocks, and raises `Refused` with the cause."""
    if not runtime_is_installed():
        raise Unavailable(NOT_INSTALLED)
    wanted = wanted.strip().strip("\"'")  # file managers copy a path with quotes around it
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not wanted:
            return _default(folder, progress)
        if choice := CHOICES.get(wanted.lower()):
            return _chosen(folder, choice, progress)
        return _named(wanted, progress)
    except OSError as error:
        raise Unavailable(f"Could not get the local model: {error}") from error


def on_disk(folder: Path, choice: Choice) -> Path | None:
    if choice is SMALL and _converted(folder).exists():
        return _converted(folder)
    return downloads.cached(choice.repo, choice.filename, revision=choice.revision)


def _default(folder: Path, progress: Progress) -> Model:
    # A failure is kept for a day, so that starts neither wait on the network nor stay weak for ever.
    failure = folder / "last-failure.txt"
    recent = failure.exists() and 0 <= time.time() - failure.stat().st_mtime < RETRY_SECONDS
    if on_disk(folder, RECOMMENDED) or not (recent and on_disk(folder, SMALL)):
        try:
            return _chosen(folder, RECOMMENDED, progress)
        except Unavailable as error:
            reason = str(error).rpartition(f"{RECOMMENDED.filename}: ")[2]
            failure.write_text(reason, encoding="utf-8")
    reason = failure.read_text(encoding="utf-8").rstrip(".")
    instead = f"The recommended {RECOMMENDED.name} could not be downloaded ({reason})."
    return replace(_chosen(folder, SMALL, progress), warning=f"{WEAK} {instead}")


def _chosen(folder: Path, choice: Choice, progress: Progress) -> Model:
    try:
        path = on_disk(folder, choice) or downloads.fetch(
            choice.repo, choice.filename, revision=choice.revision, sha256=choice.sha256, progress=progress
        )
    except Unavailable:
        if choice is not SMALL:
            raise
        path = _build_small(_converted(folder), progress)
    return Model(choice.name, path, WEAK if choice is SMALL else "")


def _converted(folder: Path) -> Path:
    return folder / SMALL.filename


def _build_small(target: Path, progress: Progress) -> Path:
    from filelock import FileLock

    from nimbus.providers.local.convert import convert

    repo, revision = choices.SMALL_SOURCE, choices.SMALL_SOURCE_REVISION
    files = [
        downloads.fetch(repo, name, revision=revision, sha256=sha256, progress=progress)
        for name, sha256 in choices.SMALL_SOURCE_FILES.items()
    ]
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            convert(files[0].parent, target, progress)
    return target


def _named(wanted: str, progress: Progress) -> Model:
    path = Path(wanted).expanduser()
    if path.is_dir():
        path = _only_model_in(path)
    elif not path.exists():
        if not (hub := _HUB_FILE.fullmatch(wanted)):
            raise NotFound(
                f"There is no file or folder {wanted}. The local model is one of {', '.join(CHOICES)}, "
                "a Hugging Face file as OWNER/REPO/FILE.gguf, or a path."
            )
        path = downloads.fetch(hub[1], hub[2], progress=progress)
    if not path.is_file() or not _is_gguf(path):
        raise Refused(f"{path} is not a GGUF model.")
    return Model(path.stem, path.absolute(), WEAK if path.name == SMALL.filename else "")


def _only_model_in(folder: Path) -> Path:
    files = (path for path in sorted(folder.iterdir()) if path.suffix.lower() == ".gguf")
    match [path for path in files if not _NOT_A_MODEL.search(path.name)]:
        case []:
            raise NotFound(f"The folder {folder} holds no .gguf model.")
        case [only]:
            return only
        case several:
            names = ", ".join(path.name for path in several[:5])
            raise Refused(f"The folder {folder} holds several models ({names}). Give the path of one.")


def _is_gguf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"GGUF"
