"""Where predictions go."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hetnet
from hetnet.cli.command import option
from hetnet.cli.figures import counted
from hetnet.core.charts import check_chart
from hetnet.core.errors import InputError
from hetnet.core.files import check_suffix
from hetnet.core.notices import notice, stage
from hetnet.core.overwriting import note_output

if TYPE_CHECKING:
    from hetnet.classify import Ranked
    from hetnet.formats import Format
    from hetnet.graph import Entities
    from hetnet.large.graph import LargeGraph
    from hetnet.large.predictions import StoredPredictions
    from hetnet.results import Predictions

# Their suffixes stand for CSL-JSON and MARCXML.
_CONVERTED = ("openalex", "schema-org", "dblp-xml", "graphml")


@dataclass
class Output:
    """Where the labels go."""

    out: Path | None = option(
        "-o --out OUT", "A table, RDF or bibliographic file; by default CSV on standard output."
    )
    out_table: str | None = option("NAME", "A new table for them, in the database that -o names.")
    write_back: bool = option(
        "--write-back", "Write the input again in its own format, with the labels.", False
    )
    counts: list[Path] | None = option(
        "FILE", "Counts by class and year, as a table or chart; repeat."
    )

    @property
    def writes_back(self) -> bool:
        return self._record_format() is not None

    def is_by_spark(self, engine: str | None) -> bool:
        """Whether the executors write the labels, as a folder of Parquet files."""
        if engine != "spark" or self.out is None or self.write_back or self.out_table:
            return False
        from hetnet.large.predictions import is_for_cluster

        return is_for_cluster(self.out)

    def check(self, engine: str | None = None) -> None:
        """Refuse a destination that cannot work, before any time is spent."""
        from hetnet.results.database import check_new_table, check_no_database
        from hetnet.results.predictions import check_output

        if self.out and self.is_by_spark(engine):
            from hetnet.formats.registry import spark_uri
            from hetnet.rules.engines.spark import check_folder

            if self.counts:
                raise InputError("--counts does not go with Parquet on Spark", cure="Leave it out.")
            check_suffix(self.out, [".parquet"], "labels at an address")
            if not spark_uri(self.out):
                check_destination(self.out, folder=True)
                check_folder(self.out)
            return None
        for path in self.counts or ():
            from hetnet.review.counts import SUFFIXES

            check_destination(path)
            check_suffix(path, SUFFIXES, "counts")
            check_chart(path)
            if self.out and path.resolve() == self.out.resolve():
                raise InputError(
                    "labels and counts would both go here", file=path, cure="Name two files."
                )
        if self.out_table is not None:
            if self.out is None or self.write_back:
                problem = "--out-table needs -o, and goes without --write-back"
                raise InputError(problem, cure="Write it like -o shop.sqlite --out-table guesses.")
            return check_new_table(self.out, self.out_table)
        if self.out is not None:
            check_no_database(self.out)
            check_destination(self.out)
        if self._record_format() is None and self.out is not None:
            check_output(self.out)

    def check_for(self, X: "Entities", graph: "LargeGraph | None" = None) -> None:
        """The same, for what shows only once the files are read."""
        from hetnet.results.database import check_keys

        if graph and not graph.is_held:
            from hetnet.large.predictions import check_streamed

            for flag in ("out_table", "write_back", "counts"):
                if getattr(self, flag):
                    raise graph.needs_memory(f"--{flag.replace('_', '-')}")
            if self.out is not None:
                check_streamed(self.out)
        elif self.out_table is not None:
            check_keys(X)

    @stage("Writing")
    def write(self, predictions: "Predictions", files: list[Path], options: dict[str, Any]) -> None:
        from hetnet.results.table import write_table
        from hetnet.results.write_back import write_back

        _note_blind(*predictions.without_evidence())
        if self.out is None:
            write_table(predictions.rows(), sys.stdout, ".csv")
            return
        if self.out_table is not None:
            predictions.to_database(self.out, self.out_table)
            where = f"the table {self.out_table} of {self.out}"
            _note_written(len(predictions), where)
        elif format := self._record_format():
            write_back(predictions, files, self.out, self._own(format, files, options), options)
            notice(f"Wrote the records with their labels to {self.out}.")
        else:
            predictions.save(self.out)
            _note_written(len(predictions), self.out)

    def write_stored(self, predictions: "StoredPredictions") -> None:
        from hetnet.results.table import write_table

        _note_blind(*predictions.without_evidence())
        if self.out is None:
            return write_table(predictions.rows(), sys.stdout, ".csv")
        predictions.save(self.out)
        return _note_written(len(predictions), self.out)

    def write_counts(self, predictions: "Predictions") -> None:
        if self.counts:
            counts = hetnet.count_by_year(predictions)
            for path in self.counts:
                counts.save(path)
            places = " and ".join(map(str, self.counts))
            notice(f"Wrote the counts to {places}. {counts.caveat}".strip())

    def _record_format(self) -> "Format | None":
        """The format that writes the user's own records back, if that is what is asked."""
        from hetnet.formats.registry import suffixes, writer_for
        from hetnet.results.table import TABLE_SUFFIXES

        format = None if self.out_table else writer_for(self.out or "", "write_back")
        if self.write_back and format is None:
            choices = ", ".join(suffixes("write_back"))
            raise InputError("--write-back needs -o", cure=f"Name a file that ends in {choices}.")
        is_table = Path(self.out or "").suffix.lower() in TABLE_SUFFIXES
        is_for_results = is_table or writer_for(self.out or "", "write")
        return None if is_for_results and not self.write_back else format

    def _own(self, usual: "Format", files: list[Path], options: dict[str, Any]) -> "Format":
        """With --write-back, an input's format comes before the one that the suffix stands for."""
        from hetnet.formats import ReadOptions
        from hetnet.results.write_back import own_writer, sources_of

        sources = sources_of(files, ReadOptions(**options))
        own = own_writer(self.out or "", [(s.filename, found.name) for s, found in sources])
        if own and own.name in _CONVERTED and not self.write_back:
            notice(f"The records are converted. Add --write-back to keep the format {own.name}.")
        return own if own and self.write_back else usual


def _note_written(count: int, where: object) -> None:
    notice(f"Wrote the labels of {counted(count, 'entity', 'entities')} to {where}.")


def _note_blind(count: int, labels: int) -> None:
    if count:
        got = "the commonest labels" if labels else "no label"
        who = counted(count, "entity has", "entities have")
        notice(f"{who} no evidence, and got {got}.")


def check_destination(out: Path, *, folder: bool = False) -> None:
    """`folder` says that the output is one."""
    if not out.resolve().parent.is_dir():
        raise InputError("its folder does not exist", file=out, cure="Make the folder first.")
    if out.is_dir() and not folder:
        raise InputError("this is a folder", file=out, cure="Name a file.")
    note_output(out)


def check_table(out: Path | None) -> None:
    from hetnet.results.table import TABLE_SUFFIXES

    if out is not None:
        check_destination(out)
        check_suffix(out, TABLE_SUFFIXES, "a table")


def check_model_file(out: Path) -> None:
    from hetnet.formats.registry import writer_for

    check_destination(out)
    if writer_for(out, "write", "write_back"):
        cure = "Name it like MODEL.hetnet; hetnet classify writes labels."
        raise InputError(f"a model is not a {out.suffix} file", file=out, cure=cure)


def write_ranking(found: "list[Ranked]", out: Path | None) -> None:
    from hetnet.results.table import save_table, write_table

    columns = ("entity", "name", "score", "rank")
    rows = (
        dict(zip(columns, (id, name, float(f"{score:.6g}"), rank), strict=True))
        for rank, (id, name, score) in enumerate(found, 1)
    )
    if out is None:
        return write_table(rows, sys.stdout, ".csv", columns)
    save_table(rows, out, columns)
    notice(f"Wrote {counted(len(found), 'entity', 'entities')} to {out}.")
