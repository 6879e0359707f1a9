"""When the model gets a file's name slightly wrong, the error says what the right one may be."""

from difflib import SequenceMatcher, get_close_matches
from heapq import nlargest
from pathlib import Path, PurePosixPath

from nimbus.core.errors import Forbidden, NotFound, Refused
from nimbus.core.inbound import FileRef
from nimbus.store.files import component
from nimbus.tools.library import Reach

NEAREST = 3
LIKENESS = 0.6


def check_exists(reach: Reach, ref: FileRef) -> None:
    try:
        reach.path(ref)
    except Forbidden:
        raise
    except Refused as why:
        if ref.project in reach.folders and not reach.folders[ref.project].root.is_dir():
            raise
        hint = nearest(reach, ref) or "files.list shows what there is."
        cause = why if isinstance(why, NotFound) else f"There is no file {str(ref)[:200]}."
        raise NotFound(f"{cause} {hint}") from None


def check_new_name(reach: Reach, ref: FileRef) -> None:
    """Refuses a name that would quietly start a second file or project beside the one that was meant."""
    if reach.has(ref):
        return
    if ref.project not in reach.folders and "/" in ref.project + ref.name:
        parts = [part for part in str(ref).split("/") if part]
        meant = FileRef(parts[0] if len(parts) > 1 else "notes", parts[-1] if parts else "")
        hint = nearest(reach, ref) or f"For example: {_spelled(meant)}."
        raise Refused(f"Nothing was saved: give the project and the name apart, with no slash. {hint}")
    projects = reach.projects()
    _check_case("project", ref.project, projects)
    if folder := reach.folders.get(ref.project):
        first, _, rest = ref.name.partition("/")
        if rest and first == ref.project and not folder.path(first).exists():
            raise Refused(f"Nothing was saved: use {_spelled(FileRef(ref.project, rest))}.")
        place = folder.path("")
        parts = list(folder.path(ref.name).relative_to(place).parts)
    elif reach.editable(ref.project):
        place = reach.store.path(reach.person, ref).parent
        parts = [component(ref.name)]
    else:
        return
    for part in parts:
        _check_case("name", part, _names_in(place))
        place /= part


def nearest(reach: Reach, ref: FileRef) -> str:
    """A sentence that names the most similar files, if any is similar."""
    wanted = _bare(str(ref)[-200:])
    files = [file.ref for file in reach.listing().files]
    names = {_bare(file.name) for file in files}
    alike = set(get_close_matches(wanted, names, NEAREST, LIKENESS))
    if len(wanted) >= 3:
        alike |= {name for name in names if wanted in name or (len(name) >= 3 and name in wanted)}

    def likeness(file: FileRef) -> tuple[bool, float]:
        whole_path = SequenceMatcher(None, str(file).casefold(), str(ref)[-200:].casefold())
        return _bare(file.name) == wanted, whole_path.quick_ratio()

    best = nlargest(NEAREST, (file for file in files if _bare(file.name) in alike), key=likeness)
    return f"Similar: {'; '.join(map(_spelled, best))}." if best else ""


def _check_case(kind: str, given: str, existing: list[str]) -> None:
    twins = [name for name in existing if name.casefold() == given.casefold()]
    if twins and given not in twins:
        raise Refused(f'Nothing was saved: the {kind} is spelled "{twins[0]}", not "{given}".')


def _names_in(folder: Path) -> list[str]:
    return [entry.name for entry in folder.iterdir()] if folder.is_dir() else []


def _bare(name: str) -> str:
    return PurePosixPath(name).stem.casefold()


def _spelled(ref: FileRef) -> str:
    return f'project "{ref.project}", name "{ref.name}"'
