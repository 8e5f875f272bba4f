"""The LINQS layout of Cora, CiteSeer and WebKB (Sen et al., 2008): `.content` and `.cites`."""

from hetnet.core.errors import InputError, listed
from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.graph.names import is_iri
from hetnet_adapters.datasets.common import LABEL, class_entity, rows
from hetnet_adapters.datasets.vectors import SparseRows

_SUFFIXES = (".content", ".cites")


def _files(source: Source) -> list[Source]:
    if not source.is_folder:
        return [source]
    return [child for child in source.children.values() if child.suffix in _SUFFIXES]


def _sniff(source: Source) -> int:
    return SURE if any(file.suffix in _SUFFIXES for file in _files(source)) else NO


def _read(source: Source, reading: Reading) -> None:
    place = len(reading.builder.report.files) - 1
    reading.collector(_Sets).files |= dict.fromkeys(_files(source), place)


class _Sets:
    """Links are read after all content, in whatever order the files were named."""

    def __init__(self, reading: Reading) -> None:
        # Each file, with its place among those that were read.
        self.files: dict[Source, int] = {}
        self._reading = reading
        self._feature_names: dict[int, str] = {}

    def finish(self) -> None:
        contents = [file for file in self.files if file.suffix != ".cites"]
        links = [file for file in self.files if file.suffix == ".cites"]
        sets = {f.stem: self._content(f, f.stem if len(contents) > 1 else "") for f in contents}
        if contents and not links:
            self._reading.warn("no .cites file was named, so there are no links", contents[0])
        for file in links:
            if file.stem not in sets and len(sets) != 1:
                cure = f"Name {file.stem}.content too, or the folder of both."
                raise InputError("links alone are no data set", file=file, cure=cure)
            self._links(file, sets.get(file.stem) or next(iter(sets.values())))

    def _content(self, source: Source, scope: str) -> dict[str, int]:
        builder, entities, vectors = self._reading.builder, {}, SparseRows()
        for line, (id, *words, label) in rows(source, self._reading, 3, None):
            entity = builder.entity(id, "page" if is_iri(id) else "paper", scope=scope)
            try:
                vectors.add(entity, " ".join(words), " ")
            except ValueError as error:
                self._reading.bad(str(error), source, line, "Check that the file is complete")
                continue
            entities[id] = entity
            builder.link(entity, LABEL, class_entity(builder, label, label.replace("_", " ")))
        # Sets with vectors of one width are taken to share a vocabulary, as WebKB's do.
        fresh = f"{source.stem} words" if self._feature_names else "words"
        name = self._feature_names.setdefault(vectors.width, fresh)
        builder.features(name, vectors.entities, vectors.matrix())
        builder.report.records += len(entities)
        builder.set_origin(entities.values(), self.files[source])
        return entities

    def _links(self, source: Source, entities: dict[str, int]) -> None:
        dangling = []
        for line, (cited, citing, *_) in rows(source, self._reading, 2, None):
            if cited in entities and citing in entities:
                self._reading.builder.link(entities[citing], "cites", entities[cited])
            else:
                dangling.append(line)
        if dangling:
            problem = f"left out links to ids that have no content, on lines {listed(dangling)}"
            self._reading.warn(problem, source)


FORMAT = Format("linqs", "LINQS .content and .cites files", _SUFFIXES, sniff=_sniff, read=_read)
