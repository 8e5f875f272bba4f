"""Decisions that the commands left beside the files with which a project is started."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.projects.contents import ScreeningJob, log_name_of
from hetnet.projects.project import Project, verdict_rows
from hetnet.projects.uploads import draft_in, move
from hetnet.review.log import DecisionLog, Entry, log_beside
from hetnet.review.screening.screening import VERDICTS
from hetnet.review.screening.tally import LABELS


def go_on_from_logs(project: Project, files: Sequence[Path]) -> None:
    """A project that has not screened yet gets a copy of the log of `hetnet screen`.

    No log is ever replaced or changed, so of any other decisions the user is only told.
    """
    paths = dict.fromkeys(log_beside(file if file.name else file.absolute()) for file in files)
    own = project.folder / log_name_of(ScreeningJob())
    for path in filter(Path.is_file, paths):
        try:
            with DecisionLog(path, create=False) as log:
                if not log.standing():
                    continue
                if not all(map(_is_vote, log.standing())):
                    notice(
                        f"The project does not use {path}, which holds decisions on a model's "
                        "labels. hetnet serve MODEL goes on from those."
                    )
                elif own.exists():
                    _report_lacking(log, own, files)
                else:
                    _take_over(log, own, project)
        except InputError as error:
            notice(f"The decisions in {path} are not used. {error}")


def _is_vote(entry: Entry) -> bool:
    """A model's log has the same name as a screening's, if the model has that of its data."""
    return entry.action != "accept" and not entry.proposed and entry.labels in LABELS.values()


def _take_over(log: DecisionLog, own: Path, project: Project) -> None:
    # The verdicts decide which records there are, and the stopping test rests on their number.
    if file := log.remembered(VERDICTS):
        _take_verdicts(file, project)
    with draft_in(project.drafts) as draft:
        log.save_copy(draft / own.name)
        move(draft / own.name, own)
    if project.contents.job is None:
        project.set_job(ScreeningJob())
    names = listed(dict.fromkeys(entry.reviewer for entry in log.standing()))
    notice(
        f"The project's screening goes on from a copy of {log.path}, with decisions by {names}. "
        + "Choose that job to see them. " * (not project.is_screening)
        + f"In the terminal, go on with: hetnet screen {_typed(project.folder)}"
    )


def _take_verdicts(file: Path, project: Project) -> None:
    if not file.is_file():
        return notice(f"The screening's verdicts in {file} are gone. Settle its duplicates again.")
    rows = verdict_rows(file)
    keyed = {pair: row.verdict for pair, row in rows.items() if row["key_1"] and row["key_2"]}
    project.keep_verdicts(keyed | project.verdicts)
    if len(keyed) < len(rows):
        notice(f"A project takes no verdicts by id. Settle those of {file} again.")


def _report_lacking(log: DecisionLog, own: Path, files: Sequence[Path]) -> None:
    def gist(entry: Entry) -> object:
        return entry.reviewer, entry.name or entry.entity, entry.labels

    with DecisionLog(own) as other:
        known = set(map(gist, other.entries()))
    if count := sum(e.text is None and gist(e) not in known for e in log.standing()):
        notice(
            f"The project lacks {count:,} of the decisions in {log.path}. To bring them in:\n"
            f"  hetnet screen {_typed(*files, '--log', log.path)} -o earlier.csv\n"
            f"  hetnet screen {_typed(own.parent)} --decisions earlier.csv --status"
        )


def _typed(*words: object) -> str:
    return shlex.join(map(str, words))
