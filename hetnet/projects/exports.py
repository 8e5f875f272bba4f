"""A project as a zip archive, and back."""

import re
import shutil
import zipfile
from pathlib import Path, PurePosixPath

from hetnet.core.errors import InputError
from hetnet.core.overwriting import LOG_SUFFIX
from hetnet.formats import limits
from hetnet.formats.packing import damage_reported
from hetnet.projects import INPUTS, MANIFEST, MODEL, READING, VERDICTS
from hetnet.projects.project import Project, read_contents
from hetnet.projects.uploads import Upload, check_room, draft_in
from hetnet.review.log import DecisionLog, forget_places

_LOG = re.compile(rf"[a-z0-9-]{{1,80}}{re.escape(LOG_SUFFIX)}")
# The manifest and the verdicts are read into memory.
_MOST_TEXT = 64 << 20


def export(project: Project, path: Path) -> None:
    """Unpacked, it is a project folder again. Reviewers may go on meanwhile."""
    contents, folder = project.contents, project.folder
    kept = [folder / INPUTS / file.name for file in contents.files]
    kept += [project.path_of(contents.vocabulary)] if contents.vocabulary else []
    kept += [file for name in (VERDICTS, READING, MODEL) if (file := folder / name).exists()]
    check_room(path.parent, sum(file.stat().st_size for file in kept))
    with zipfile.ZipFile(
        path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        archive.writestr(MANIFEST, contents.model_dump_json(indent=1))
        for file in kept:
            packing = zipfile.ZIP_STORED if file.name == MODEL else None
            archive.write(file, file.relative_to(folder), packing)
        # After the model, so that the logs hold all that it has learned.
        for log in folder.glob(f"*{LOG_SUFFIX}"):
            with draft_in(project.drafts) as draft, DecisionLog(log) as opened:
                opened.save_copy(draft / log.name)
                archive.write(draft / log.name, log.name)


def unpack(path: Path, folder: Path, started_from: str | None = None) -> Project:
    """Fill an empty folder with what people made: the inputs, the job, verdicts and decisions.

    No name in the archive chooses a place. A model's settings could name files or addresses, so
    the model and the reading are left out, to be made again.
    """
    with damage_reported(path.name), zipfile.ZipFile(path) as archive:
        members = _members(archive, path.name)
        contents = read_contents(_small(archive, members[MANIFEST]), MANIFEST)
        fresh = {"cancelled": None, "started_from": started_from}
        project = Project.create(folder, contents.model_copy(update=fresh))
        listed = [*project.files, *map(project.path_of, filter(None, [contents.vocabulary]))]
        names = {file.relative_to(project.folder).as_posix() for file in listed}
        if lacking := names - members.keys():
            raise InputError(f"it lacks {min(lacking)}", file=path.name, cure="Export it again.")
        logs = list(filter(_LOG.fullmatch, members))
        size = sum(members[name].file_size for name in (*names, *logs))
        if size > max(limits.FREE_EXPANSION, limits.EXPANSION * path.stat().st_size):
            problem = f"it unpacks to more than {limits.EXPANSION} times its size"
            raise InputError(problem, file=path.name, cure="If you trust it, unpack it yourself.")
        check_room(folder, size)
        for name in (*names, *logs):
            _copy(archive, members[name], folder / name)
        if VERDICTS in members:
            (folder / VERDICTS).write_bytes(_small(archive, members[VERDICTS]))
    for name in logs:
        forget_places(folder / name)
    return Project(folder)


def _members(archive: zipfile.ZipFile, file: str) -> dict[str, zipfile.ZipInfo]:
    """By their paths from the manifest's folder, as someone may have packed the folder itself."""
    paths = {PurePosixPath(member.filename): member for member in archive.infolist()}
    found = sorted((p for p in paths if p.name == MANIFEST), key=lambda p: len(p.parts))
    if not found:
        cure = "To read the files in it, add it to a project."
        raise InputError("this is no exported project", file=file, cure=cure)
    # Other methods unpack without a bound, whatever size a member declares.
    plain = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
    if any(m.flag_bits & 1 or m.compress_type not in plain for m in paths.values()):
        problem = "it needs a password, or is packed as hetnet never does"
        raise InputError(problem, file=file, cure="Export it again.")
    top = found[0].parent
    return {str(p.relative_to(top)): member for p, member in paths.items() if top in p.parents}


def _small(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > _MOST_TEXT:
        raise InputError(f"it is larger than {_MOST_TEXT >> 20} MB", file=member.filename)
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _copy(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    path.parent.mkdir(0o700, exist_ok=True)
    with archive.open(member) as source, path.open("xb") as stream:
        shutil.copyfileobj(source, upload := Upload(path, stream), 1 << 20)
        upload.finish()
