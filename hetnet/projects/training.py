"""From a project's files, job and decisions to what its reviewers work with."""

import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import AwareDatetime, Field

from hetnet.classify import AutoClassifier, Classifier
from hetnet.core.errors import InputError
from hetnet.core.files import atomic_output
from hetnet.core.notices import notices_collected, stage
from hetnet.formats import Source, load, read_classes
from hetnet.graph import Class, Entities, align
from hetnet.models.files import read_graph, read_model, write_graph, write_model
from hetnet.projects.contents import ClassesJob, FieldJob, Point, ScreeningJob
from hetnet.projects.project import Project
from hetnet.projects.reading import read_options, stored_reading
from hetnet.results import Predictions
from hetnet.review import DecisionLog, Review, Screening, train_again
from hetnet.review.screening.content import Content
from hetnet.review.training import with_decisions

# A member of the model's own file, so that the two never disagree.
_ORIGIN = "origin.json"
_PARTS = "X", "classes", "scores", "assigned", "certainty", "evidence"


class Origin(Point):
    """What a stored model was made from."""

    log: str = ""
    rounds: int = 0
    trained: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    warnings: list[str] = Field(default=[])


class Labelling(NamedTuple):
    """A job in the terms of `Graph.task`."""

    target: str | None
    field: str | None
    classes: list[Class] | None
    multilabel: bool | None
    hide: list[str]


def load_options(project: Project) -> dict[str, Any]:
    """The keyword arguments of `load` for the project's job."""
    job = project.contents.job
    return read_options(project) | {"label": job.field if isinstance(job, FieldJob) else None}


def labelling_of(project: Project, language: str | None = None) -> Labelling:
    job, vocabulary = project.contents.job, project.contents.vocabulary
    if isinstance(job, FieldJob):
        return Labelling(job.target, job.field, None, job.multilabel, _hidden(project, job))
    if not isinstance(job, ClassesJob):
        cure = "Choose one in its page, or use hetnet screen if it is a screening."
        raise InputError("the project has no labelling job", file=project.folder, cure=cure)
    classes = [Class(typed.name, description=typed.description) for typed in job.classes]
    if job.vocabulary and vocabulary:
        classes = read_classes(project.path_of(vocabulary), language=language)
    return Labelling(job.target, None, classes, job.multilabel, _hidden(project, job))


def _hidden(project: Project, job: FieldJob | ClassesJob) -> list[str]:
    """A field may have left the project with its file."""
    found = stored_reading(project)
    is_current = found and found.stamp == project.reading_stamp
    return [name for name in job.hide if not (found and is_current) or name in found.fields]


def train(folder: Path, out: Path, origin: Origin) -> None:
    """From the start each time, so that the model depends on nothing but what is in the folder.

    The project's files are sought in the working folder.
    """
    project = Project(folder)
    with notices_collected():
        graph = load(*(Path(file.name) for file in project.files), **load_options(project))
    # The folder may move or be exported, so neither model nor log may hold its path.
    graph.report.verdicts.clear()
    if isinstance(job := project.contents.job, ScreeningJob):
        Content.of(graph, job.target)
        with stage("Saving"), atomic_output(out) as stream:
            write_graph(graph, stream, None)
        return _mark(out, origin, [])
    with notices_collected() as warnings, DecisionLog(project.log) as log:
        target, field, classes, multilabel, hide = labelling_of(project, graph.language)
        task = graph.task(
            target,
            field,
            classes=classes,
            multilabel=multilabel,
            hide=hide,
            missing=project.contents.options.missing,
            exact_labels=project.contents.options.exact_labels,
        )
        decided = with_decisions(task, log) if log.decisions() else task
        with stage("Training"):
            model = AutoClassifier().fit(decided.X, decided.labels)
        model.labels_before_log_ = task.X.index, task.labels
        _save(model, decided.X.select(task.unlabelled.index), out)
    _mark(out, origin, warnings)


def retrain(
    model: Classifier, scope: Entities, X: Entities, log: Path, origin: Origin, out: Path
) -> None:
    """The same for a model that has no project. `X` and its `scope` are those of its review."""
    with notices_collected() as warnings, DecisionLog(log) as decisions:
        decisions.trained = model.training_
        with stage("Training"):
            trained = train_again(model, decisions, scope)
        _save(trained, X, out)
    _mark(out, origin, warnings)


def origin_of(path: Path) -> Origin | None:
    """None if there is no usable file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return Origin.model_validate_json(archive.read(_ORIGIN))
    except (OSError, KeyError, ValueError, zipfile.BadZipFile):
        return None


def opened(project: Project, file: Path, log: DecisionLog) -> Review | Screening:
    """The project's job, from what `train` has stored."""
    if not isinstance(job := project.contents.job, ScreeningJob):
        return stored_review(file, log)
    graph, _ = read_graph(Source.at(file))
    screening = Screening(graph, log, target=job.target)
    _start(screening, job)
    return screening


def _start(screening: Screening, job: ScreeningJob) -> None:
    """Each of the job's settings counts once, since reviewers may change it later."""
    applied = screening.log.setting("job") or ScreeningJob().model_dump()
    new = {key: value for key, value in job if applied.get(key) != value}
    mode = ("together" if job.together else "blind") if "together" in new else None
    screening.configure(mode=mode, recall=new.get("recall"))
    if new.get("topic"):
        screening.add_topic(new["topic"])
    if new:
        screening.log.set("job", job.model_dump())


def stored_review(file: Path, log: DecisionLog, X: Entities | None = None) -> Review:
    """`X` are the stored entities in their own graph, if they came from other files."""
    model, parts = read_model(file)
    predictions = Predictions(**parts, model=model)
    return Review(model, log, predictions.X if X is None else X, predictions=predictions)


def class_names(file: str) -> list[str]:
    return [member.name for member in read_classes(Path(file))]


def _save(model: Classifier, X: Entities, out: Path) -> None:
    """With its predictions, so that a server takes it over with little work."""
    with stage("Labelling the records"):
        predictions = model.classify(align(X, model.training_))
    with stage("Saving"):
        write_model(model, out, {name: getattr(predictions, name) for name in _PARTS})


def _mark(out: Path, origin: Origin, warnings: list[str]) -> None:
    known = {"trained": datetime.now(UTC), "warnings": [text[:2000] for text in warnings[:50]]}
    with zipfile.ZipFile(out, "a") as archive:
        archive.writestr(_ORIGIN, origin.model_copy(update=known).model_dump_json())
