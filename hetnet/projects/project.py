"""A project's folder, and the changes to it. Each is made whole or not at all."""

import json
import shutil
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self

from filelock import FileLock, Timeout
from pydantic import ValidationError

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike, as_text, atomic_output, csv_writer, names_in_zip
from hetnet.core.partition import Partition
from hetnet.duplicates.verdicts import Row, read_rows
from hetnet.formats import Source
from hetnet.graph.class_lists import listed_classes
from hetnet.graph.classes import Class
from hetnet.projects import INPUTS, MANIFEST, MODEL, VERDICTS, VOCABULARIES
from hetnet.projects.contents import (
    FORMAT_VERSION,
    MOST_FILES,
    ClassesJob,
    Contents,
    InputFile,
    Job,
    ScreeningJob,
    VocabularyFile,
    digest,
)
from hetnet.projects.file_names import free_name, safe_name
from hetnet.projects.uploads import Upload, move, sync_folder, upload_in

Verdict = Literal["same", "different"]


class InUse(InputError):
    pass


class NotFound(InputError):
    pass


@contextmanager
def locked(folder: Path, what: str) -> Iterator[None]:
    """The system lets go of the lock when its process ends, however that happens."""
    lock = FileLock(folder / ".lock", timeout=0, mode=0o600, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        cure = "Use that one, or stop it first."
        raise InUse(f"another hetnet server has {what} open", cure=cure) from None
    try:
        yield
    finally:
        lock.release()


class Project:
    """Anyone may read it. To change it, hold it `owned`."""

    contents: Contents

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).resolve()
        self.drafts, self.model = self.folder / ".drafts", self.folder / MODEL
        self._changing = threading.RLock()
        self._load()

    @classmethod
    def create(cls, folder: Path, contents: Contents) -> Self:
        _write(contents, folder)
        return cls(folder)

    @contextmanager
    def owned(self) -> Iterator[Self]:
        """Keep other servers out, and clear away what a crash has left."""
        with locked(self.folder, f"the project {self.contents.name!r}"):
            self._load()
            shutil.rmtree(self.drafts, ignore_errors=True)
            for draft in self.folder.glob(".*.part"):
                draft.unlink()
            yield self

    @property
    def files(self) -> list[Path]:
        return [self.folder / INPUTS / file.name for file in self.contents.files]

    @property
    def log(self) -> Path | None:
        """That of the present job."""
        return self.folder / name if (name := self.contents.log_name) else None

    @property
    def is_screening(self) -> bool:
        return isinstance(self.contents.job, ScreeningJob)

    @property
    def reading_stamp(self) -> str:
        """It changes with all that the reading depends on."""
        files = [(file.name, file.sha256) for file in self.contents.files]
        options = self.contents.options.model_dump_json(exclude_defaults=True)
        return digest(files, options, self._verdicts_stamp, self.is_screening)

    @property
    def model_stamp(self) -> str:
        """The same for the model, but for the decisions."""
        job, vocabulary = self.contents.job, self.contents.vocabulary
        listed = vocabulary.sha256 if vocabulary and getattr(job, "vocabulary", False) else None
        # Without defaults, a setting that a later release adds outdates no model.
        settings = job and (job.kind, job.model_dump_json(exclude_defaults=True))
        return digest(self.reading_stamp, settings, listed)

    def change(self, **changes: Any) -> None:
        with self._changing:
            changed = self.contents.model_copy(update=changes)
            _write(changed, self.folder)
            self.contents = changed

    def upload(self, name: str) -> AbstractContextManager[Upload]:
        return upload_in(self.drafts, safe_name(name))

    def add(self, upload: Upload) -> None:
        """The same bytes count once, so a request may be repeated."""
        path = upload.finish()
        if not upload.size:
            raise InputError("it is empty", file=path.name, cure="Export or download it again.")
        if path.suffix.lower() == ".hetnet":
            cure = "Add the files that it was made from, or open it with hetnet serve."
            raise InputError("this is a model file", file=path.name, cure=cure)
        if is_export(path):
            raise InputError("this is a whole project", file=path.name, cure="Import it instead.")
        with self._changing:
            files = self.contents.files
            if any(file.sha256 == upload.sha256 for file in files):
                return
            if len(files) >= MOST_FILES:
                cure = "Pack them in a zip archive."
                raise InputError(f"a project takes up to {MOST_FILES:,} files", cure=cure)
            name = free_name(path.name, (file.name for file in files))
            move(path, self.folder / INPUTS / name)
            self.change(
                files=[*files, InputFile(name=name, size=upload.size, sha256=upload.sha256)]
            )

    def remove(self, name: str) -> None:
        """Decisions on its records stay in the log, and count again if the records come back."""
        with self._changing:
            kept = [file for file in self.contents.files if file.name != name]
            if len(kept) == len(self.contents.files):
                raise NotFound(f"the project has no file {name!r}")
            self.change(files=kept)
            path, removed = self.folder / INPUTS / name, self.folder / "removed"
            if path.exists():
                move(path, removed / free_name(name, (other.name for other in removed.glob("*"))))

    def set_vocabulary(self, upload: Upload, names: list[str]) -> None:
        """`names` are those of its classes."""
        file = VocabularyFile(
            name=upload.path.name,
            size=upload.size,
            sha256=upload.sha256,
            classes=len(names),
            examples=names[:10],
        )
        with self._changing:
            move(upload.finish(), self.path_of(file))
            self.change(vocabulary=file)

    def path_of(self, vocabulary: VocabularyFile) -> Path:
        """A new one never takes the place of the one that the manifest still names."""
        return self.folder / VOCABULARIES / f"{digest(vocabulary.sha256)[:8]}-{vocabulary.name}"

    def set_job(self, job: Job) -> None:
        if isinstance(job, ClassesJob) and job.classes:
            listed_classes(Class(typed.name) for typed in job.classes)
        elif isinstance(job, ClassesJob) and self.contents.vocabulary is None:
            raise InputError("the project has no vocabulary", cure="Upload one first.")
        self.change(job=job)

    def judge(self, first: str, second: str, verdict: Verdict | None) -> None:
        """Say whether the records with these keys are one work; None takes that back."""
        pair = min(first, second), max(first, second)
        with self._changing:
            verdicts = {other: said for other, said in self.verdicts.items() if other != pair}
            self.keep_verdicts(verdicts | ({pair: verdict} if verdict else {}))

    def keep_verdicts(self, verdicts: dict[tuple[str, str], Any]) -> None:
        """In place of all the earlier ones."""
        with self._changing:
            _check_agreement(verdicts)
            with atomic_output(self.folder / VERDICTS) as stream, as_text(stream) as text:
                rows = [(said, *keys) for keys, said in sorted(verdicts.items())]
                csv_writer(text).writerows([("verdict", "key_1", "key_2"), *rows])
            sync_folder(self.folder)
            self._set_verdicts(verdicts)

    def _set_verdicts(self, verdicts: dict[tuple[str, str], Any]) -> None:
        self.verdicts, self._verdicts_stamp = verdicts, digest(sorted(verdicts.items()))

    def _load(self) -> None:
        self.contents = read_contents((file := self.folder / MANIFEST).read_bytes(), file)
        file = self.folder / VERDICTS
        rows = verdict_rows(file) if file.exists() else {}
        self._set_verdicts({pair: row.verdict for pair, row in rows.items()})


def verdict_rows(file: Path) -> dict[tuple[str, str], Row]:
    """Those with a verdict, by their pair of records."""
    rows = read_rows(Source.of_bytes(file.read_bytes(), file.name))
    return {(min(row.names), max(row.names)): row for row in rows if row.verdict}


def read_contents(data: bytes, file: object) -> Contents:
    cure = "Restore a copy of it."
    try:
        if (version := json.loads(data)["format_version"]) <= FORMAT_VERSION:
            return Contents.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"it is damaged at {'.'.join(map(str, first['loc']))[:100]}: {first['msg']}"
        raise InputError(problem, file=file, cure=cure) from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError("it is damaged", file=file, cure=cure) from error
    problem = f"it has format version {version}, and this hetnet reads up to {FORMAT_VERSION}"
    raise InputError(problem, file=file, cure="Upgrade hetnet to a newer release.")


def is_export(path: Path) -> bool:
    """Whether a file is a zip archive of a project."""
    return any(PurePosixPath(name).name == MANIFEST for name in names_in_zip(path))


def _write(contents: Contents, folder: Path) -> None:
    with atomic_output(folder / MANIFEST) as stream:
        stream.write(contents.model_dump_json(indent=1).encode())
    sync_folder(folder)


def _check_agreement(verdicts: dict[tuple[str, str], Verdict]) -> None:
    places = {key: place for place, key in enumerate({key for pair in verdicts for key in pair})}
    pairs = [(places[a], places[b], said) for (a, b), said in verdicts.items()]
    works = Partition(len(places))
    for a, b, said in pairs:
        if said == "same" and works.root(a) != works.root(b):
            works.unite(a, b)
    if any(said == "different" and works.root(a) == works.root(b) for a, b, said in pairs):
        problem = "by this verdict and the others, two records would be both the same and different"
        raise InputError(problem, cure="Take back one of the others first.")
