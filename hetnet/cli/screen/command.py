"""The command, and its options."""

import os
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hetnet.cli.command import option
from hetnet.cli.figures import counted
from hetnet.cli.options import AsJson, Files, Hide, Input, Seed
from hetnet.cli.output import check_destination
from hetnet.cli.projects import log_of, project_among
from hetnet.cli.review.options import Reviewer, reviewer_name
from hetnet.cli.terminal import print_json
from hetnet.core.addresses import Address
from hetnet.core.errors import InputError, listed
from hetnet.core.files import atomic_output
from hetnet.core.notices import notice

if TYPE_CHECKING:
    from hetnet.graph import Graph
    from hetnet.review import Screening


@dataclass
class Start:
    """What is known already."""

    topic: str | None = option("TEXT", "A sentence that describes what is sought.")
    known: list[str] | None = option(
        "PAPER|FILE", "A relevant paper's id, DOI, PMID or title, or a file."
    )
    decisions: list[Path] | None = option(
        "FILE", "An export from ASReview, Rayyan or hetnet screen."
    )
    decisions_in: str | None = option(
        "COLUMN", "A column of decisions, in that export or else in the files."
    )

    def add_to(self, screening: "Screening", graph: "Graph", reading: Input, name: str) -> None:
        # The options that say how to read the search's files need not suit these.
        other = replace(reading, source_format=None, column=None, encoding=None, missing=None)
        load = partial(other.load, papers=True)
        exports = [load([file], label=self.decisions_in) for file in self.decisions or ()]
        for export in exports or [graph] * bool(self.decisions_in):
            count = screening.import_decisions(export, name, column=self.decisions_in)
            notice(f"Imported {counted(count, 'new decision')} from {export.report.place}.")
        files = [Path(paper) for paper in self.known or () if os.path.isfile(paper)]
        screening.add_known([p for p in self.known or () if not os.path.isfile(p)], name)
        if files:
            screening.add_known(load(files), name)
        if self.topic is not None:
            screening.add_topic(self.topic, name)


@dataclass
class Reports:
    """Report, in place of reading."""

    status: bool = option("--status", "Print the counts and the agreement.", False)
    as_json: AsJson = False
    out: list[Path] | None = option(
        "-o --out OUT", "Who decided what: .csv, .ris, .ttl, or as the input."
    )
    write_back: bool = option("--write-back", "Write the input table again, with them.", False)
    prisma: Path | None = option("OUT.svg", "The PRISMA 2020 flow diagram.")
    curve: Path | None = option("OUT.svg", "The recall curve.")

    def check(self) -> None:
        from hetnet.core.files import check_suffix
        from hetnet.review.screening.export import check_output

        for path in self.out or ():
            check_destination(path)
            check_output(path)
        for path in filter(None, (self.prisma, self.curve)):
            check_destination(path)
            check_suffix(path, [".svg"], "a chart")
        if self.prisma and self.prisma == self.curve:
            raise InputError("both charts would go here", file=self.curve, cure="Name two files.")

    def write(self, screening: "Screening", files: list[Path], options: dict[str, Any]) -> None:
        for out in self.out or ():
            screening.save(out, files, write_back=self.write_back, **options)
        for path, draw in ((self.prisma, screening.flow_svg), (self.curve, screening.recall_svg)):
            if path:
                with atomic_output(path) as stream:
                    stream.write(draw().encode())
        if written := [*(self.out or ()), *filter(None, (self.prisma, self.curve))]:
            notice(f"Wrote {', '.join(map(str, written))}.")


def screen(
    files: Files,
    start: Start,
    reports: Reports,
    reading: Input,
    reviewer: Reviewer = None,
    log: Path | None = option("FILE", "The decision log; by default FILE.decisions.sqlite."),
    verdicts: Path | None = option("PAIRS.csv", "A report of hetnet dedupe, with your verdicts."),
    together: bool = option(
        "--together", "Share the reading with the others, and not be blind.", False
    ),
    settle: bool = option("--settle", "Go through the conflicts.", False),
    recall: float | None = option("SHARE", "The recall to stop at; at first 0.95.", min=0.5, max=1),
    confidence: float = option("SHARE", "How sure that must be.", 0.95, min=0.9, max=0.9999),
    simulate: str | None = option("COLUMN", "Let a finished review's column decide."),
    batch: int = option("N", "In a simulation, learn after every N records.", 1, min=1),
    target: str | None = option("TYPE", "The type to screen; by default, the papers."),
    hide: Hide = None,
    seed: Seed = 0,
) -> None:
    """Screen a search result: the likeliest record next, until a test says that few are left.

    \b
    Example:
      hetnet screen pubmed.nbib scopus.ris --topic "exercise against depression in adults"
      hetnet screen pubmed.nbib scopus.ris -o screened.ris --prisma flow.svg
    """
    from hetnet.cli.screen import dialogue, figures
    from hetnet.review import DecisionLog, Screening
    from hetnet.review.screening import simulate as simulated

    reports.check()
    is_reporting, is_told = any(vars(reports).values()), any(vars(start).values())
    if simulate and (log or settle):
        raise InputError("a simulation keeps no log", cure="Leave out --log and --settle.")
    if settle and is_reporting:
        raise InputError("--settle asks questions, and makes no report", cure="Do one at a time.")
    name = reviewer_name("simulation" if simulate and reviewer is None else reviewer)
    labels = [simulate, None if start.decisions else start.decisions_in]
    if project := project_among(files):
        log = log or (None if simulate else log_of(project, screening=True))
        target = target or getattr(project.contents.job, "target", None)
    path = None if simulate else log or _log_of(files)
    verdicts = verdicts or (None if reading.no_merge or project else _verdicts_of(path))
    read = {"papers": target is None} | ({"verdicts": verdicts} if verdicts else {})
    graph = reading.load(files, label=list(filter(None, labels)), **read)
    if project:
        # Its folder may move, so its log must not remember where the verdicts are.
        graph.report.verdicts.clear()
    if path and not path.is_file() and (settle or (is_reporting and not is_told)):
        cure = "Screen some records first, or name the log with --log."
        raise InputError("there is no such log", file=path, cure=cure)
    with DecisionLog(path) as opened:
        screening = Screening(
            graph,
            opened,
            target=target,
            hide=[*(hide or ()), *filter(None, labels)],
            together=together or None,
            recall=recall,
            confidence=confidence,
            random_state=seed,
        )
        start.add_to(screening, graph, reading, name)
        found = simulated(screening, simulate, batch=batch, reviewer=name) if simulate else None
        reports.write(screening, *reading.sources(files, **read))
        if reports.as_json:
            print_json(asdict(found) if found else figures.as_json(screening))
        elif found:
            print(figures.simulation_in_words(found))
        elif is_reporting:
            figures.print_figures(screening)
        else:
            _introduce(screening, graph, name, settle)
            dialogue.Dialogue(screening, name, settle).run()


def _log_of(files: list[Path]) -> Path:
    """Beside the first file, unless another has one: a later search may be named first."""
    from hetnet.review.log import log_beside

    # The log of an address lies in the working folder.
    files = [Path(f.name) if isinstance(f, Address) else f for f in files]
    paths = list(dict.fromkeys(log_beside(f if f.name else f.absolute()) for f in files))
    found = [path for path in paths if path.is_file()]
    if len(found) > 1:
        raise InputError(f"there are several logs: {listed(found)}", cure="Name one with --log.")
    return (found or paths)[0]


def _verdicts_of(log: Path | None) -> Path | None:
    """Those of the earlier sittings."""
    from hetnet.review import DecisionLog
    from hetnet.review.screening.screening import VERDICTS

    if log is None or not log.is_file():
        return None
    with DecisionLog(log) as opened:
        file = opened.remembered(VERDICTS)
    if file and not file.is_file():
        problem = f"this screening follows the verdicts in {file}, which is gone"
        raise InputError(problem, file=log, cure="Name their file with --verdicts.")
    return file


def _introduce(screening: "Screening", graph: "Graph", name: str, settle: bool) -> None:
    from hetnet.formats.votes import votes_in
    from hetnet.review.screening.given import column_of_decisions

    if settle:
        return
    notice(f"The model learns from {', '.join(screening.content.used)}.")
    readers = screening.reviewers()
    if readers and name not in readers and not screening.together:
        notice(
            f"The log has decisions by {listed(readers)}. You screen blind, as {name}; "
            "--reviewer NAME goes on as one of them."
        )
    elif not readers and (votes_in(graph) or column_of_decisions(graph)):
        notice("The files hold decisions, which are not used. --decisions FILE imports them.")
