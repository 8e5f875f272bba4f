"""A project's folder in the place of files, a model or a log."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import hetnet
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.core.overwriting import note_input
from hetnet.projects import is_project

if TYPE_CHECKING:
    from hetnet.projects.project import Project


def project_among(paths: Sequence[Path]) -> "Project | None":
    if not (folders := list(filter(is_project, paths))):
        return None
    from hetnet.projects.project import Project

    if len(paths) > 1:
        cure = "Add the files to it in its page, or name only files."
        raise InputError("a project stands for all the files", file=folders[0], cure=cure)
    project = Project(folders[0])
    note_input(project.folder)
    if not project.files:
        raise _in_page(project, "the project has no files yet", "Add some")
    return project


def model_at(path: Path) -> "hetnet.Classifier":
    """That of a model file, or a project's present one."""
    project = project_among([path])
    return hetnet.load_model(model_file_of(project) if project else path)


def model_file_of(project: "Project") -> Path:
    from hetnet.projects.training import origin_of

    if project.is_screening:
        cure = "Use hetnet screen."
        raise InputError("a screening has no model", file=project.folder, cure=cure)
    if (origin := origin_of(project.model)) is None or origin.log != project.contents.log_name:
        raise _in_page(project, "the project has no model yet", "Choose a job, and let it train")
    if origin.stamp != project.model_stamp:
        notice("The project has changed since its model was trained; hetnet serve trains it again.")
    return project.model


def log_for(path: Path) -> Path:
    """That of a model file, or of a project's present job."""
    from hetnet.review.log import log_beside

    return log_of(project) if (project := project_among([path])) else log_beside(path)


def log_of(project: "Project", *, screening: bool = False) -> Path:
    if project.log is None:
        raise _in_page(project, "the project has no job yet", "Choose one")
    if screening and not project.is_screening:
        raise _in_page(project, "the project's job is not a screening", "Change the job")
    return project.log


def _in_page(project: "Project", problem: str, cure: str) -> InputError:
    return InputError(problem, file=project.folder, cure=f"{cure} in hetnet serve.")
