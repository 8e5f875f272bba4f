"""The projects of a home folder. Each is opened when it is first used."""

import sqlite3
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from hetnet.core.errors import InputError
from hetnet.projects.home import Home
from hetnet.projects.project import Project
from hetnet.projects.reading import stored_reading
from hetnet.projects.training import origin_of
from hetnet.server.keeping.project import ProjectKeeper
from hetnet.server.project_schemas import ProjectSummary
from hetnet.server.settings import Settings

# A project that nobody has used for so long gives up its memory when another is opened.
_IDLE_SECONDS = 3600


class Projects:
    def __init__(self, home: Home, settings: Settings) -> None:
        self.home, self._settings = home, settings
        self._open: dict[str, ProjectKeeper] = {}
        self._used: dict[str, float] = {}
        self._lock = threading.Lock()

    def start(self) -> None:
        """Take up the work that the last server left."""
        for id in self.home.ids():
            with suppress(InputError, OSError):
                if _is_unfinished(Project(self.home.place(id))):
                    self.keeper(id)

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()

    def opened(self, id: str) -> ProjectKeeper | None:
        """Never waits."""
        if keeper := self._open.get(id):
            self._used[id] = time.monotonic()
        return keeper

    def keeper(self, id: str) -> ProjectKeeper:
        with self._lock:
            if id not in self._open:
                project = Project(self.home.place(id))
                self._close_idle()
                self._open[id] = ProjectKeeper(project, replace(self._settings, project=id))
                self._open[id].start()
            self._used[id] = time.monotonic()
            return self._open[id]

    def _close_idle(self) -> None:
        for id, keeper in list(self._open.items()):
            if time.monotonic() - self._used[id] > _IDLE_SECONDS and not keeper.training.running:
                self._open.pop(id).close()

    def delete(self, id: str) -> None:
        with self._lock:
            if keeper := self._open.pop(id, None):
                keeper.close()
            self.home.delete(id)

    def summaries(self, *, trashed: bool = False) -> list[ProjectSummary]:
        """The one that was changed last comes first."""
        found = (self.summary(id, trashed=trashed) for id in self.home.ids(trashed=trashed))
        return sorted(found, key=lambda summary: summary.changed, reverse=True)

    def summary(self, id: str, *, trashed: bool = False) -> ProjectSummary:
        folder = self.home.place(id, trashed=trashed)
        changed = _changed(folder)
        try:
            project = Project(folder)
        except (InputError, OSError) as error:
            return ProjectSummary(
                id=id, name=id, created=changed, changed=changed, error=str(error)
            )
        contents, reading = project.contents, stored_reading(project)
        merged = (reading and reading.duplicates) or {}
        return ProjectSummary(
            id=id,
            name=contents.name,
            created=contents.created,
            changed=changed,
            job=contents.job.kind if contents.job else None,
            files=len(contents.files),
            records=reading.records - merged.get("merged", 0)
            if reading and contents.files
            else None,
            decisions=_decided(project.log),
        )


def _is_unfinished(project: Project) -> bool:
    contents, reading, origin = project.contents, stored_reading(project), origin_of(project.model)
    if not contents.files or (
        contents.cancelled and contents.cancelled.stamp == project.model_stamp
    ):
        return False
    is_read = reading and reading.stamp == project.reading_stamp
    return not is_read or bool(
        contents.job and not (origin and origin.stamp == project.model_stamp)
    )


def _changed(folder: Path) -> datetime:
    times = [0.0]
    for file in folder.glob("[!.]*"):
        with suppress(OSError):
            times.append(file.stat().st_mtime)
    return datetime.fromtimestamp(max(times), UTC)


def _decided(log: Path | None) -> int:
    """The records with a decision, without reading and checking the whole log."""
    if log is None or not log.exists():
        return 0
    query = """SELECT count(DISTINCT iri) FROM entries WHERE action IN ('accept', 'correct')
        AND text IS NULL AND number NOT IN (SELECT undoes FROM entries WHERE undoes IS NOT NULL)"""
    with suppress(sqlite3.Error), closing(sqlite3.connect(log)) as db:
        return db.execute(query).fetchone()[0]
    return 0
