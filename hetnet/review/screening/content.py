"""Which entities are screened, and what of them the model may see.

A file under screening often holds decisions, reasons and notes, under any name. So nothing counts
but what describes a publication.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hetnet.core.errors import InputError
from hetnet.graph import Entities, Graph, names
from hetnet.graph.hiding import Hiding
from hetnet.graph.keys import column_key
from hetnet.graph.views import Field, Relation

_TITLE = re.compile(r"(?:article_|document_|paper_|primary_)?(?:sub)?title|headline")
# The first of these that the records have.
_ABSTRACTS = ("abstract", "abstract_note", "text", "body", "content", "description", "summary")
_LINKS = {
    "authors": r"(?:first_)?(?:author|creator)s?(?:_names?|\(s\))?",
    "venue": r"venue|journal(?:_name|_title)?|conference|source_title",
    "keywords": r"(?:author_|index_)?key_?words?|subjects?|mesh(?:_terms|_headings)?",
    "citations": r"cites|citations|references|cited_by",
}
_OF_SCREENING = re.compile("note|comment|remark|reason|decision|screen|label|[ie][nx]clu|relevan")
# Reference managers keep decisions among the keywords.
_DECISION_TAG = re.compile(
    r"\W*(?:asreview_.*|rayyan-.*|"
    r"(?:(?:in|ex)cluded?|(?:ir|not )?relevant|maybe)(?:\s*[:(_-].*)?\W*)",
    re.IGNORECASE,
)
# No decision, and no list of reasons, has so many values.
_MANY_ENDS = 30


@dataclass(frozen=True)
class Content:
    """The records, and the names of their fields and relations that are evidence."""

    X: Entities
    titles: list[str]
    abstracts: list[str]
    # For each, whether it gives "authors", "venue", "keywords", "citations" or "other" links.
    links: dict[str, str]

    @classmethod
    def of(cls, graph: Graph, target: str | None = None, hide: Iterable[str] = ()) -> Content:
        hidden = tuple(map(graph.predicate_catalog.iri, [hide] if isinstance(hide, str) else hide))
        graph = Hiding(hidden=hidden).apply(graph, np.empty(0, np.int32))
        content = cls.among(_records(graph, target))
        if not content.titles + content.abstracts:
            raise InputError(
                "the records have neither titles nor abstracts",
                file=graph.report.place,
                cure="Export them with both, or name those columns title and abstract.",
            )
        return content

    @classmethod
    def among(cls, X: Entities) -> Content:
        graph = X.graph
        fields = [f for f in graph.fields.values() if np.isin(f.entities, X.index).any()]
        texts = {column_key(f.name): f for f in fields if f.kind == "text"}
        titles = [f.name for key, f in texts.items() if _TITLE.fullmatch(key)]
        abstracts = [texts[key].name for key in _ABSTRACTS if key in texts][:1] or [
            f.name for f in texts.values() if f.name not in titles and _is_prose(f, X)
        ]
        relations = [r for r in graph.relations.values() if np.isin(r.sources, X.index).any()]
        columns = {column_key(column.name) for column in graph.report.columns}
        links = {f.name: _role(f.name) for f in fields if f.kind in ("text", "category")} | {
            r.name: _role(r.name) or "other" * _tells_much(r, columns) for r in relations
        }
        links = {name: role for name, role in links.items() if role}
        X = _without_decision_tags(X, links)
        # Those tags may have been all the keywords that there were.
        left = {*X.graph.fields, *X.graph.relations}
        return cls(X, titles, abstracts, {n: role for n, role in links.items() if n in left})

    @property
    def used(self) -> list[str]:
        return [*self.titles, *self.abstracts, *self.links]

    def describe(self, row: int) -> dict[str, str]:
        """A record as people read it: its id, title, abstract, authors, year and so on."""
        graph, entity = self.X.graph, int(self.X.index[row])

        def values(*called: str) -> list[str]:
            found: list[str] = []
            for name in called:
                if name in graph.fields:
                    found += graph.fields[name].values_of(entity)
                if relation := graph.relations.get(name):
                    found += map(graph.naming.name, _ends(graph, relation, entity))
            return list(filter(None, found))

        def linked(role: str) -> str:
            return "; ".join(values(*(name for name in self.links if self.links[name] == role)))

        def identifier(scheme: str) -> str:
            parts = (text.partition(":") for text in values("identifier"))
            return "".join(
                [*(code for kind, _, code in parts if kind == scheme), *values(scheme)][:1]
            )

        return {
            "id": graph.nodes.ids[entity],
            "title": ": ".join(values(*self.titles)),
            "abstract": " ".join(values(*self.abstracts)),
            "authors": linked("authors"),
            "year": "".join(values("year")[:1]),
            "journal": linked("venue"),
            **{name: "".join(values(name)[:1]) for name in ("volume", "issue", "pages")},
            "doi": identifier("doi"),
            "pmid": identifier("pmid"),
            "keywords": linked("keywords"),
        }


def _records(graph: Graph, target: str | None) -> Entities:
    """The papers; in any other graph, the kind of entity that has most of the text."""
    if target or len(graph.members_of(target := names.SCHEMA_TYPES["paper"])):
        return graph.entities(target)
    texts = graph.fields_of("text")
    if not texts:
        return graph.entities()
    longest = max(texts, key=lambda field: (field.name != "name", sum(map(len, field.values))))
    if kind := graph.covering_type(longest.entities):
        return graph.entities(kind)
    titled = (f.entities for f in texts if f is longest or _TITLE.fullmatch(column_key(f.name)))
    return Entities(graph, np.unique(np.concatenate(list(titled))))


def _role(name: str) -> str:
    return next((role for role, p in _LINKS.items() if re.fullmatch(p, column_key(name))), "")


def _is_prose(field: Field, X: Entities) -> bool:
    """For text under an unknown name: most records have their own, as is untrue of reasons."""
    own = np.unique(field.codes[np.isin(field.entities, X.index)])
    is_named = _role(field.name) or _OF_SCREENING.search(field.name.casefold())
    return not is_named and (len(own) >= len(X) / 2 or len(X.graph.fields_of("text")) == 1)


def _tells_much(relation: Relation, columns: set[str]) -> bool:
    """For links under an unknown name. Those of a table's column may be a reviewer's own."""
    key = column_key(relation.name)
    if key in columns or _OF_SCREENING.search(key) or relation.iri.startswith(names.HN):
        return False
    is_known = key in ("affiliation", "major_subject") or relation.iri == names.SAME_AS
    return not is_known and len(np.unique(relation.targets)) > _MANY_ENDS


def _without_decision_tags(X: Entities, links: dict[str, str]) -> Entities:
    graph = X.graph
    relations = (r for r in graph.relations.values() if links.get(r.name) == "keywords")
    ends = {end for relation in relations for end in np.unique(relation.targets).tolist()}
    tags = [end for end in ends if _DECISION_TAG.fullmatch(graph.naming.name(end))]
    if not tags:
        return X
    rows = graph.statements
    return Entities(graph.with_statements(rows[~np.isin(rows.object, tags)]), X.index)


def _ends(graph: Graph, relation: Relation, entity: int) -> list[int]:
    """In the order of the source, which a matrix loses."""

    def grouped() -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(relation.sources, kind="stable")
        return relation.sources[order].astype(int), relation.targets[order]

    sources, targets = graph.cached(("ends", relation.iri), grouped)
    return targets[slice(*sources.searchsorted([entity, entity + 1]))].tolist()
