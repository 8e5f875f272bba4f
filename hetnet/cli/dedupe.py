"""hetnet dedupe"""

from collections import Counter
from pathlib import Path

from hetnet.cli.command import option
from hetnet.cli.options import ENCODING, SKIP_BAD, SOURCE_FORMAT, Files
from hetnet.cli.output import check_destination
from hetnet.cli.projects import project_among
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.core.overwriting import allow_replacing
from hetnet.projects import VERDICTS


def dedupe(
    files: Files,
    out: Path = option("-o --out OUT", "Such as .ris, .bib, .xml or .csv.", ...),
    report: Path | None = option("PAIRS.csv", "List the merges and the doubtful pairs."),
    verdicts: Path | None = option("PAIRS.csv", "A report with same or different as verdicts."),
    source_format: str | None = SOURCE_FORMAT,
    encoding: str | None = ENCODING,
    skip_bad: bool = SKIP_BAD,
) -> None:
    """Merge bibliographic exports into one file, with one record of each work.

    \b
    Example:
      hetnet dedupe pubmed.nbib scopus.ris -o unique.ris --report pairs.csv
    """
    from hetnet.duplicates import works
    from hetnet.duplicates.report import check_report

    check_destination(out)
    works.check_output(out)
    if report is not None:
        if report.resolve() == out.resolve():
            raise InputError("-o and --report name one file", file=out, cure="Name two.")
        if verdicts is not None and not any(verdicts.resolve() == f.resolve() for f in files):
            allow_replacing(verdicts)
        check_destination(report)
        check_report(report, verdicts)
    if project := project_among(files):
        files, options = project.files, project.contents.options
        encoding, skip_bad = encoding or options.encoding, skip_bad or options.skip_bad
        verdicts = verdicts or (project.folder / VERDICTS if project.verdicts else None)
    found = works.dedupe(
        *files, verdicts=verdicts, format=source_format, encoding=encoding, skip_bad=skip_bad
    )
    format = found.save(out)
    if report is not None:
        found.save_report(report)
    counts = {
        **{f"Records in {f}": n for f, n in Counter(r.file for r in found.records).items()},
        "Duplicates removed": len(found.records) - len(found.works),
        "Records left": len(found.works),
        "Doubtful pairs, kept apart": len(found.doubtful),
    }
    print(*(f"{name}: {count:,}" for name, count in counts.items()), sep="\n")
    notice(f"Wrote {out} as {format}" + f", and the pairs to {report}" * bool(report) + ".")
    if found.doubtful and report is None:
        notice("To judge the doubtful pairs, add --report pairs.csv.")
    elif found.doubtful:
        notice(f"Write same or different in its verdict column, then add --verdicts {report}.")
