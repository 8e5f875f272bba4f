"""What SKOS implies: who is a concept, what it is called, and `broader` from `narrower`."""

from collections import defaultdict

import numpy as np

from hetnet.formats import Reading
from hetnet.graph.columns import Statements
from hetnet.graph.names import CONCEPT, RDF_TYPE, RDFS, SKOS

_XL = "http://www.w3.org/2008/05/skos-xl#"
_BETWEEN_CONCEPTS = ("broader", "narrower", "related", "broaderTransitive", "narrowerTransitive")


class Skos:
    """Takes each file's statements in turn: a vocabulary may be split over several."""

    def __init__(self, reading: Reading) -> None:
        self._builder = reading.builder
        self._concepts: set[int] = set()
        self._named: set[int] = set()
        self._mentioned: set[int] = set()
        # By SKOS-XL label: its texts, and who has it under which plain predicate.
        self._texts: dict[int, list[int]] = defaultdict(list)
        self._uses: dict[int, list[tuple[int, str]]] = defaultdict(list)

    def add(self, rows: Statements) -> None:
        self._add_concepts(rows)
        self._add_plain_labels(rows)
        if len(narrower := self._links(rows, SKOS + "narrower")):
            self._derive(narrower.object, SKOS + "broader", narrower.subject)

    def finish(self) -> None:
        """Other readers need the vocabulary before they finish, so `add` has done all."""

    def _add_concepts(self, rows: Statements) -> None:
        typed = rows[:0]
        if (concept := self._builder.known_node(CONCEPT)) is not None:
            typed = self._links(rows, RDF_TYPE)
            typed = typed[typed.object == concept]
        related = self._links(rows, *(SKOS + name for name in _BETWEEN_CONCEPTS))
        self._mentioned.update(related.object.tolist())
        self._mentioned.update(self._links(rows, SKOS + "hasTopConcept").object.tolist())
        self._named.update(self._rows(rows, SKOS + "prefLabel", _XL + "prefLabel").subject.tolist())
        if self._mentioned:
            self._named.update(self._rows(rows, RDFS + "label").subject.tolist())
        # A concept of another vocabulary, which is only pointed at, is no class to assign.
        found = {*typed.subject.tolist(), *related.subject.tolist(), *self._mentioned & self._named}
        found.update(self._links(rows, SKOS + "topConceptOf").subject.tolist())
        found -= self._concepts
        self._concepts |= found
        self._mentioned = self._mentioned - self._concepts
        self._builder.report.records += len(found)
        if untyped := sorted(found.difference(typed.subject.tolist())):
            self._derive(np.array(untyped), RDF_TYPE, self._builder.node(CONCEPT))

    def _add_plain_labels(self, rows: Statements) -> None:
        forms = self._rows(rows, _XL + "literalForm")
        forms = forms[forms.object < 0]
        touched = forms.subject.tolist()
        for label, text in zip(touched, forms.object.tolist(), strict=True):
            self._texts[label].append(text)
        for name in ("prefLabel", "altLabel", "hiddenLabel"):
            links = self._links(rows, _XL + name)
            for concept, label in zip(links.subject.tolist(), links.object.tolist(), strict=True):
                self._uses[label].append((concept, SKOS + name))
                touched.append(label)
        builder = self._builder
        for label in dict.fromkeys(touched):
            for concept, iri in self._uses[label]:
                for text in self._texts[label]:
                    builder.statement(concept, builder.predicate(iri), text, derived=True)

    def _rows(self, rows: Statements, *iris: str) -> Statements:
        codes = [self._builder.predicate(iri) for iri in iris if self._builder.knows(iri)]
        return rows[np.isin(rows.predicate, codes)] if codes else rows[:0]

    def _links(self, rows: Statements, *iris: str) -> Statements:
        found = self._rows(rows, *iris)
        return found[found.object >= 0]

    def _derive(self, subjects: np.ndarray, iri: str, objects: np.ndarray | int) -> None:
        code = self._builder.predicate(iri)
        self._builder.statements(Statements.of(subjects, code, objects, derived=True))
