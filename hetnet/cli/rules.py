"""hetnet rules"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hetnet.cli.command import option
from hetnet.cli.options import AsJson, ModelFile, TaskOptions
from hetnet.cli.output import check_destination, check_table
from hetnet.cli.terminal import plain, print_json
from hetnet.core.errors import InputError, listed, unknown_name
from hetnet.core.files import atomic_output
from hetnet.core.notices import notice
from hetnet.core.overwriting import note_input

if TYPE_CHECKING:
    from hetnet.rules import Program

HELP = """Run, check and read programs of weighted rules.

    \b
    Example:
      hetnet rules run grades.pd --show expects
    """

ProgramFile = Annotated[Path, Argument(metavar="PROGRAM.pd", help="A file of rules.")]
Show = Annotated[
    list[str] | None,
    Option(metavar="PREDICATE", help="The predicate to look at; by default, all of the program's."),
]
EngineName = Annotated[str, Option("--engine", metavar="duckdb|spark", help="The SQL engine.")]


@dataclass
class Data:
    """Where a program's relations come from."""

    program_file: ProgramFile
    setup: TaskOptions
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE...]",
            help="A graph; or Parquet files and tables named after predicates, or their folder.",
        ),
    ] = None
    relation: list[str] | None = option(
        "NAME=PATH", "A file that holds a predicate; for Spark, any URI."
    )

    def __post_init__(self) -> None:
        from hetnet.rules import Program

        self.program = Program.from_file(self.program_file)

    def relations(self, wanted: list[str]) -> dict[str, Any]:
        from hetnet.models import make_model
        from hetnet.models.programs import declared_models, program_relations
        from hetnet.rules.check import check
        from hetnet.rules.relation_files import File, split_files

        program, setup, reading = self.program, self.setup, self.setup.reading
        # Mistakes that show without the data need not wait for it.
        check(program.linked, wanted, None)
        needed = program.needs(*program.linked.own, *wanted)
        paths, rest = split_files(self.files or [], needed)
        tables = {
            name: File(path, reading.encoding, reading.skip_bad)
            for name, path in (paths | self.named_files()).items()
        }
        for table in tables.values():
            note_input(table.path)
        if not rest and (setup.label or setup.labels):
            cure = "For relations in Parquet or CSV files, use _import(labels); in the program."
            raise InputError("a task needs the files of a graph", cure=cure)
        if not rest:
            return tables
        models = declared_models(program, lambda name: make_model(name, setup.seed))
        missing = set(needed) - tables.keys()
        classifies = "part_of" in missing or ("score" in wanted and "test_term" in missing)
        if classifies or setup.is_set:
            return program_relations(program, setup.task(rest), models) | tables
        return program_relations(program, reading.load(rest), models) | tables

    def relations_or_stand_ins(self, wanted: list[str] | None = None) -> dict[str, Any]:
        """Without files, enough to check a program or to print its SQL."""
        from hetnet.models.programs import usual_relations

        given = self.relations(wanted or self.program.linked.defaults)
        return given if self.files else usual_relations(self.program) | given

    def named_files(self) -> dict[str, str]:
        """The paths of --relation, by predicate."""
        pairs = [setting.partition("=") for setting in self.relation or ()]
        for name, _, path in pairs:
            if not path:
                raise InputError(f"--relation {name} names no file", cure="Write it as NAME=PATH.")
        return {name: path for name, _, path in pairs}


def run(
    data: Data,
    show: str | None = option("PREDICATE", "The predicate to write; by default score."),
    out: str | None = option("-o --out OUT", "A .csv, .tsv, .jsonl or .parquet file."),
    why: str | None = option("TUPLE", "Show how a tuple's weight came about."),
    depth: int = option("N", "Rules that --why goes down.", 3, min=1),
    width: int = option("N", "Matches that --why shows of each.", 3, min=1),
    engine: EngineName = "duckdb",
    master: str | None = option("URL", "The Spark cluster; by default this machine."),
    memory: str | None = option("SIZE", "The engine's memory, such as 4g."),
    max_rounds: int = option("N", "Where a recursion that does not settle stops.", 1000, min=1),
) -> None:
    """Compute a predicate, and write its weights and arguments as CSV.

    \b
    Example:
      hetnet rules run grades.pd --show expects
      hetnet rules run knn.pd library.bib --label subject --why 'score(databases, smith2020)'
    """
    from hetnet.rules.engines import engine_named
    from hetnet.rules.parse import parse_tuple

    program, opened = data.program, engine_named(engine, master, memory)
    if why and out:
        raise InputError("--why prints its answer", cure="Leave out -o.")
    wanted = parse_tuple(why).predicate if why else show or _only_choice(program)
    if out and "://" not in out:
        check_table(Path(out))
    elif out and (engine != "spark" or not out.lower().endswith(".parquet")):
        raise InputError("only Spark writes to a URI, and only Parquet", file=out)
    relations = data.relations([wanted])
    if why:
        found = program.why(why, relations, opened, max_rounds=max_rounds, depth=depth, width=width)
        for line in found.lines():
            print(plain(line))
        return
    with program.running([wanted], relations, opened, max_rounds=max_rounds) as result:
        result.write(wanted, out or sys.stdout)
        if result.is_empty(wanted):
            notice(
                f"{wanted} has no tuples. --why with a tuple that you expected shows what fails."
            )


def check(data: Data) -> None:
    """Find a program's mistakes without running it.

    Without files, it knows the built-in relations and those of bibliographic records.

    \b
    Example:
      hetnet rules check venue.pd library.bib
    """
    data.program.check(relations=data.relations_or_stand_ins())
    needs = data.program.needs()
    print(f"{data.program_file} is sound." + (f" It reads {listed(needs, 20)}." if needs else ""))


def sql(data: Data, show: Show = None, engine: EngineName = "duckdb") -> None:
    """Print the SQL of a program.

    \b
    Example:
      hetnet rules sql knn.pd --show score --engine spark
    """
    relations = data.relations_or_stand_ins(show)
    print(data.program.sql(*show or (), relations=relations, engine=engine))


def math(
    program_file: ProgramFile,
    show: Show = None,
    latex: bool = option("--latex", "Print LaTeX, for amsmath.", False),
) -> None:
    """Print a program as formulas.

    \b
    Example:
      hetnet rules math knn.pd --show knn_score --latex
    """
    from hetnet.rules import Program

    print(Program.from_file(program_file).math(*show or (), latex=latex))


def list_(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="A file or predicate, to see its rules too.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Describe the predicates of the library, and the built-in ones.

    \b
    Example:
      hetnet rules list knn
    """
    from itertools import groupby

    from hetnet.rules.dictionary import dictionary, summary

    entries = [entry for entry in dictionary() if name in (None, entry.file, entry.name)]
    if not entries:
        known = [word for entry in dictionary() for word in (entry.file, entry.name)]
        raise unknown_name("file or predicate", str(name), known)
    if as_json:
        print_json([entry.to_dict() for entry in entries])
        return
    for file, group in groupby(entries, lambda entry: entry.file):
        print(f"{file}: {summary(file)}")
        for entry in group:
            print(f"  {entry.signature}\n      {entry.meaning}")
            if entry.needs:
                print(f"      Needs {', '.join(entry.needs)}.")
            for rule in entry.rules if name else ():
                print(f"      {rule}")
        print()


def export(
    model_file: ModelFile,
    out: Path | None = option("-o --out PROGRAM.pd", "By default, it is printed."),
) -> None:
    """Write a trained relational or hybrid model as a program to edit.

    \b
    Example:
      hetnet rules export hybrid.hetnet -o hybrid.pd
    """
    from hetnet.models.programs import export_file

    if out is None:
        print(export_file(model_file), end="")
        return
    check_destination(out)
    text = export_file(model_file, out.parent)
    with atomic_output(out) as stream:
        stream.write(text.encode())
    notice(f"Wrote {out}. Use it with --model {out}.")


def _only_choice(program: "Program") -> str:
    choices = ["score"] if "score" in program.linked.rules else program.linked.defaults
    if len(choices) != 1:
        cure = f"Add --show with one of: {listed(choices, 30)}." if choices else "Add --show."
        raise InputError("which predicate should be shown?", file=program.file, cure=cure)
    return choices[0]


COMMANDS = run, check, sql, math, list_, export
