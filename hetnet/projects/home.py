"""The folder of a user's projects, with its trash."""

import hashlib
import os
import re
import secrets
import shutil
import zipfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from hetnet.core.addresses import Address
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.projects import is_project
from hetnet.projects.contents import Contents, digest
from hetnet.projects.exports import unpack
from hetnet.projects.file_names import safe_name, slug
from hetnet.projects.project import NotFound, Project, is_export, locked
from hetnet.projects.uploads import Upload, clear_old, draft_in, move, upload_in

ID = re.compile(r"[A-Za-z0-9_][A-Za-z0-9._-]{0,99}")


def default_home() -> Path:
    return Path(os.environ.get("HETNET_HOME") or Path.home() / ".hetnet").absolute()


class Home:
    """A project's id is the name of its folder, and stays when the project is renamed."""

    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = default_home() if folder is None else Path(folder).absolute()
        self.projects, self.trash = self.folder / "projects", self.folder / "trash"
        self._drafts = self.folder / ".drafts"
        for own in (self.folder, self.projects, self.trash):
            own.mkdir(0o700, parents=True, exist_ok=True)
        clear_old(self._drafts)

    def ids(self, *, trashed: bool = False) -> list[str]:
        folders = (self.trash if trashed else self.projects).iterdir()
        return sorted(f.name for f in folders if ID.fullmatch(f.name) and is_project(f))

    def place(self, id: str, *, trashed: bool = False) -> Path:
        folder = (self.trash if trashed else self.projects) / id
        if not (ID.fullmatch(id) and is_project(folder)):
            raise NotFound(f"there is no project {id[:100]!r}" + " in the trash" * trashed)
        return folder

    def create(self, name: str) -> str:
        return self._add(lambda folder: Project.create(folder, Contents(name=name)))

    def upload(self, name: str) -> AbstractContextManager[Upload]:
        return upload_in(self._drafts, safe_name(name))

    def import_(self, path: Path) -> str:
        """Always as a new project, so that no decision here is lost."""
        return self._add(lambda folder: unpack(path, folder))

    def start(self, files: Sequence[Path]) -> str:
        """A project of these files. The same command leads to the same project again."""
        if addresses := [file for file in files if isinstance(file, Address)]:
            cure = "Save its data first, with hetnet convert ADDRESS -o data.ttl."
            raise InputError("a project is made of files", file=addresses[0], cure=cure)
        for file in files:
            if not file.exists():
                raise InputError("there is no such file", file=file, cure="Check the name.")
        with draft_in(self._drafts) as draft:
            packed = [_packed(f, draft / str(n)) if f.is_dir() else f for n, f in enumerate(files)]
            start = digest(sorted(set(map(_sha256, packed))))
            for id in self.ids():
                with suppress(InputError):
                    if Project(self.place(id)).contents.started_from == start:
                        return id
            if len(packed) == 1 and is_export(packed[0]):
                return self._add(lambda folder: unpack(packed[0], folder, start))
            return self._add(lambda folder: _filled(folder, packed, start))

    def delete(self, id: str) -> None:
        """Move it to the trash."""
        # Windows cannot move a folder with an open file, so the lock is only tried.
        with locked(self.place(id), "this project"):
            pass
        move(self.place(id), self.trash / self._free(id, self.trash))

    def restore(self, id: str) -> str:
        free = self._free(id, self.projects)
        move(self.place(id, trashed=True), self.projects / free)
        return free

    def destroy(self, id: str) -> None:
        """Remove it from the trash for good."""
        with draft_in(self._drafts) as draft:
            self.place(id, trashed=True).rename(draft / id)

    def _add(self, fill: Callable[[Path], Project]) -> str:
        with draft_in(self._drafts) as draft:
            (folder := draft / "project").mkdir(0o700)
            stem = slug(fill(folder).contents.name) or "project"
            # An open page of a deleted project must never reach a new one.
            move(folder, self.projects / (id := f"{stem}-{secrets.token_hex(3)}"))
        return id

    def _free(self, id: str, folder: Path) -> str:
        return f"{id[:90]}-{secrets.token_hex(3)}" if (folder / id).exists() else id


def _filled(folder: Path, files: Sequence[Path], start: str) -> Project:
    name = Path(safe_name(files[0].name)).stem
    project = Project.create(folder, Contents(name=name, started_from=start))
    for file in files:
        with project.upload(file.name) as upload, file.open("rb") as stream:
            shutil.copyfileobj(stream, upload, 1 << 20)
            project.add(upload)
    return project


def _packed(folder: Path, draft: Path) -> Path:
    """Readers take a zip archive as they take its folder. The same files give the same bytes."""
    draft.mkdir()
    path = draft / f"{safe_name(folder.resolve().name)}.zip"
    names = sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not names:
        raise InputError("the folder is empty", file=folder, cure="Name one that holds the data.")
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            member = archive.open(zipfile.ZipInfo(name.as_posix()), "w", force_zip64=True)
            with member, (folder / name).open("rb") as stream:
                shutil.copyfileobj(stream, member)
    return path


def _sha256(file: Path) -> str:
    if not file.is_file():
        raise InputError("it is not an ordinary file", file=file, cure="Save its data as one.")
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
