"""The formats that installed adapters offer, and the choice of one for a file."""

import re
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from hetnet.core.addresses import Address, place_named
from hetnet.core.errors import InputError, listed, unknown_name
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.core.overwriting import LOG_MARK, LOG_SUFFIX
from hetnet.formats.json import parse_json
from hetnet.formats.protocol import NO, Format, ReadOptions
from hetnet.formats.source import Source

_WEB_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE)
# As OpenAlex, PubMed and Scopus word it. A table has no such first key in its only row.
_SERVICE_ERROR = re.compile(
    r'\s*\{\s*"(?:errors?|service-error|error-response)"\s*:(?!.*\}\s*\{).*\}\s*', re.DOTALL
)
_NOTES = re.compile(r"readme|licen[cs]e|manifest", re.IGNORECASE)


@cache
def formats() -> dict[str, Format]:
    found = {}
    for point in entry_points(group="hetnet.adapters"):
        offered = point.load()
        for format in [offered] if isinstance(offered, Format) else offered:
            found[format.name] = format
    return found


def format_named(name: str) -> Format:
    """A format by its name, or by a suffix that only it has."""
    suffix = f".{name.lower().lstrip('.')}"
    by_suffix = [f for f in _able(("read", "write", "write_folder")) if suffix in f.suffixes]
    if name not in formats() and len(by_suffix) != 1:
        raise unknown_name("format", name, formats())
    return formats().get(name) or by_suffix[0]


def check_is_data(source: Source) -> None:
    """Refuse what a failed download or export leaves behind."""
    if source.is_folder:
        return
    if not source.head.strip() and len(source.bytes(20_000)) < 20_000:
        raise InputError("the file is empty", file=source, cure="Export or download it again.")
    # Web applications export a table as a page with the suffix of a workbook.
    if _WEB_PAGE.match(source.head) and source.suffix != ".xls":
        cure = "A download may have saved an error page: fetch the data again."
        raise InputError("this is a web page, not data", file=source, line=1, cure=cure)
    if len(source.head) < 2000 and _SERVICE_ERROR.fullmatch(source.head):
        problem = f"this is a service's error, not data: {' '.join(source.head.split())[:200]}"
        raise InputError(problem, file=source, line=1, cure="Fetch the data again.")
    if source.bytes(2) == b"\x1f\x8b":
        raise InputError("it is compressed with gzip", file=source, cure="Add .gz to its name.")


def readers_for(source: Source, options: ReadOptions) -> list[tuple[Source, Format]]:
    """The format of a source. A folder that is no format of its own stands for its files."""
    if source.format:
        return [(source, source.format)]
    if source.address:
        served = format_at(source.address)
        file = served.download(source, options) if served.download else None
        return readers_for(file, options) if file else [(source, served)]
    check_is_data(source)
    readers = [format for format in formats().values() if format.read]
    if (name := options.format) is not None:
        named = format_named(name)
        if named not in readers:
            raise unknown_name("readable format", name, [format.name for format in readers])
        return [(source, named)]
    suited = (format for format in readers if not format.suits or format.suits(options))
    best = max(suited, key=lambda format: format.fit(source), default=None)
    if best is not None and best.fit(source)[0] > NO:
        return [(source, best)]
    if source.children:
        return _readers_inside(source, options)
    if source.is_folder:
        raise InputError("the folder is empty", file=source, cure="Name one that holds the data.")
    if source.suffix == ".json":
        parse_json(source.text(), source)
        cure = "Save its records as an array of objects, or name its format with --from."
        raise InputError("it is JSON in no layout that hetnet knows", file=source, cure=cure)
    names = ", ".join(sorted(format.name for format in readers))
    raise InputError("its format is unknown", file=source, cure=f"Name it with --from: {names}.")


def is_decision_log(source: Source) -> bool:
    if source.is_folder or source.address:
        return False
    return source.filename.endswith(LOG_SUFFIX) or source.bytes(72)[68:] == LOG_MARK


def format_at(address: Address) -> Format:
    by_scheme = {scheme: format for format in formats().values() for scheme in format.schemes}
    if address.scheme not in by_scheme:
        problem = f"hetnet cannot reach an address that starts with {address.scheme}"
        cure = f"Save the data as a file, or use one of {', '.join(sorted(by_scheme))}."
        if address.scheme in ("hdfs", "s3a", "gs", "abfs", "abfss"):
            cure = "Add --engine spark, which reads Parquet from there."
        raise InputError(problem, file=address, cure=cure)
    return by_scheme[address.scheme]


def spark_uri(given: Any) -> str | None:
    """An address that is for Spark to reach, such as hdfs://host/papers.parquet; else None."""
    address = place_named(given)
    if not isinstance(address, Address):
        return None
    if any(address.scheme in format.schemes for format in formats().values()):
        return None
    if (url := address.parts_of_url).password or url.query:
        problem = "Spark would show all of this address in its logs"
        raise InputError(problem, file=address, cure="Put the password in Spark's settings.")
    # Azure names the container where others name a user.
    return url.origin.replace("://", f"://{url.user}@" if url.user else "://") + url.path


def _readers_inside(folder: Source, options: ReadOptions) -> list[tuple[Source, Format]]:
    """A folder of data often holds a read-me file or a picture too."""
    children = [c for c in folder.children.values() if not _NOTES.fullmatch(c.stem)]
    data = [
        child
        for child in children
        if child.is_folder or any(f.fit(child)[0] for f in formats().values() if f.read)
        if not is_decision_log(child)
    ]
    databases = _able(("add_table",))
    # A database beside other data is mostly the same data again.
    data = [c for c in data if not any(f.fit(c)[0] for f in databases)] or data
    found = [reader for child in data for reader in readers_for(child, options)]
    others = sorted(child.filename for child in set(folder.children.values()).difference(data))
    if not found:
        cure = "Name the files, and their format with --from."
        raise InputError(
            f"no file in it has a known format: {listed(others)}", file=folder, cure=cure
        )
    if others:
        notice(f"{folder}: passed over {listed(others)}, which hetnet does not take for data.")
    return found


def writer_for(path: PathLike, *abilities: str) -> Format | None:
    """The format with this path's suffix that has one of the abilities, such as `write`."""
    suffix = Path(path).suffix.lower()
    return next((f for f in _able(abilities) if suffix in f.suffixes), None)


def suffixes(*abilities: str) -> list[str]:
    """The usual suffix of each format that has one of the abilities."""
    return sorted({format.suffixes[0] for format in _able(abilities) if format.suffixes})


def _able(abilities: tuple[str, ...]) -> list[Format]:
    return [f for f in formats().values() if any(getattr(f, name) for name in abilities)]
