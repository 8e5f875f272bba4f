"""What the benchmark layouts share: rows without a header, and classes."""

from collections.abc import Iterator

from hetnet.errors import InputError
from hetnet.formats import Reading, Source
from hetnet.graph import GraphBuilder

LABEL = "label"


def member(folder: Source, name: str) -> Source:
    if name not in folder.children:
        raise InputError(f"it lacks {name}", file=folder, cure="Name the set's whole folder.")
    return folder.children[name]


def rows(
    source: Source, reading: Reading, width: int, separator: str | None = "\t"
) -> Iterator[tuple[int, list[str]]]:
    """The lines that have at least `width` fields, with their numbers."""
    for line, text in enumerate(source.lines(), 1):
        fields = text.rstrip().split(separator)
        if len(fields) >= width:
            yield line, fields
        elif text.strip():
            problem = f"the line has {len(fields)} of its {width} fields"
            reading.bad(problem, source, line, "Check that the file is complete")


def class_entity(builder: GraphBuilder, id: str, name: str, relation: str = LABEL) -> int:
    """A class of a relation that holds labels."""
    if relation not in builder.report.label_relations:
        builder.report.label_relations.append(relation)
    return builder.entity(id, LABEL, name=name, scope=relation)
