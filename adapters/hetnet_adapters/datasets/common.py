"""What the benchmark layouts share: rows without a header, and classes."""

from collections.abc import Iterator

from hetnet.core.errors import InputError
from hetnet.formats import Reading, Source
from hetnet.graph import GraphBuilder

LABEL = "label"


def member(folder: Source, name: str) -> Source:
    if name not in folder.children:
        raise InputError(f"it lacks {name}", file=folder, cure="Name the set's whole folder.")
    return folder.children[name]


def rows(
    source: Source, reading: Reading, width: int, separator: str | None = "\t", most: int = -1
) -> Iterator[tuple[int, list[str]]]:
    """The lines that have at least `width` fields, with their numbers; cut `most` times."""
    is_empty = True
    for line, text in enumerate(source.lines(), 1):
        if not text.strip():
            continue
        is_empty, fields = False, text.rstrip().split(separator, most)
        if len(fields) >= width:
            yield line, fields
        else:
            problem = f"the line has {len(fields)} of its {width} fields"
            reading.bad(problem, source, line, "Check that the file is complete")
    if is_empty:
        reading.warn("the file is empty", source)


def class_entity(builder: GraphBuilder, id: str, name: str, relation: str = LABEL) -> int:
    """A class of a relation that holds labels."""
    if relation not in builder.report.label_relations:
        builder.report.label_relations.append(relation)
    return builder.entity(id, LABEL, name=name, scope=relation)
