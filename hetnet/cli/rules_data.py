"""The options that say where a rule program's relations come from."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hetnet.cli.options import Input, TaskOptions
from hetnet.core.errors import InputError
from hetnet.core.overwriting import note_input

if TYPE_CHECKING:
    from hetnet.rules import Program


@dataclass
class Data:
    """Where a program's relations come from."""

    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE...]",
            help="A graph; or Parquet files and tables named after predicates, or their folder.",
        ),
    ] = None
    relation: Annotated[
        list[str] | None,
        Option(metavar="NAME=PATH", help="A file that holds a predicate; for Spark, any URI."),
    ] = None

    def relations(
        self, program: "Program", wanted: list[str], reading: Input, setup: TaskOptions
    ) -> dict[str, Any]:
        from hetnet.models import make_model
        from hetnet.models.programs import declared_models, program_relations
        from hetnet.rules.check import check
        from hetnet.rules.relation_files import File, split_files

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
        if classifies or setup != TaskOptions(seed=setup.seed):
            return program_relations(program, setup.task(rest, reading), models) | tables
        return program_relations(program, reading.load(rest), models) | tables

    def relations_or_stand_ins(
        self, program: "Program", wanted: list[str], reading: Input, setup: TaskOptions
    ) -> dict[str, Any]:
        """Without files, enough to check a program or to print its SQL."""
        from hetnet.models.programs import usual_relations

        given = self.relations(program, wanted or program.linked.defaults, reading, setup)
        return given if self.files else usual_relations(program) | given

    def named_files(self) -> dict[str, str]:
        """The paths of --relation, by predicate."""
        pairs = [setting.partition("=") for setting in self.relation or ()]
        for name, _, path in pairs:
            if not path:
                raise InputError(f"--relation {name} names no file", cure="Write it as NAME=PATH.")
        return {name: path for name, _, path in pairs}
