"""rdflib's graphs, in and out."""

import re
from functools import cache
from typing import Any

import pyoxigraph as ox

from hetnet.core.errors import InputError
from hetnet.formats import Reading
from hetnet.graph import Graph, names
from hetnet_adapters.rdf.reading import apply_vocabularies
from hetnet_adapters.rdf.statements import BASE, add_quads
from hetnet_adapters.rdf.writing import note_losses, used_prefixes

# rdflib's own labels are unique to the node, so two graphs with one of them share that node.
_UNIQUE = re.compile(r"[Nnf]?[0-9a-f]{32}(?:b\d+)?")


def from_rdflib(source: Any, reading: Reading) -> None:
    import rdflib
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    if not isinstance(source, rdflib.Graph):
        cure = "Pass an rdflib Graph or Dataset."
        raise InputError(f"a {type(source).__name__} cannot be loaded", cure=cure)
    builder = reading.builder

    @cache
    def node(term: Any) -> Any:
        if isinstance(term, rdflib.BNode):
            # Any text may label a BNode, so it goes by its lasting IRI.
            label = str(term)
            is_taken = builder.knows(names.mint(names.BLANK, label)) and not _UNIQUE.fullmatch(
                label
            )
            scope = f"{len(builder.report.files):012x}" if is_taken else ""
            builder.blank(label, scope)
            return ox.NamedNode(names.mint(names.BLANK, label, scope))
        if not isinstance(term, rdflib.URIRef):
            raise InputError(f"{term!r} cannot be a node in RDF", cure="Use a URIRef or a BNode.")
        try:
            return ox.NamedNode(str(term))
        except ValueError:
            iri = names.mint(BASE, str(term))
            builder.node(iri, str(term))
            return ox.NamedNode(iri)

    def value(term: Any) -> Any:
        if not isinstance(term, rdflib.Literal):
            return node(term)
        if term.language:
            return ox.Literal(str(term), language=term.language)
        return ox.Literal(str(term), datatype=node(term.datatype) if term.datatype else None)

    def context(name: Any) -> Any:
        name = getattr(name, "identifier", name)
        return ox.DefaultGraph() if name in defaults else node(name)

    defaults = {None, DATASET_DEFAULT_GRAPH_ID}
    if isinstance(source, rdflib.ConjunctiveGraph):
        rows = list(source.quads((None, None, None)))
        if not isinstance(source, rdflib.Dataset):
            defaults.add(source.default_context.identifier)
    else:
        rows = [(*triple, None) for triple in source]
    # rdflib's order changes from run to run, and one seed must give one result.
    rows.sort(key=lambda row: (*map(str, row), getattr(row[2], "language", None) or ""))
    add_quads((ox.Quad(node(s), node(p), value(o), context(g)) for s, p, o, g in rows), reading)
    built_in = set(rdflib.Graph().namespaces())
    for prefix, namespace in source.namespaces():
        if (prefix, namespace) not in built_in and names.is_iri(str(namespace)):
            builder.report.prefixes.setdefault(prefix, str(namespace))
    apply_vocabularies(reading)


def to_rdflib(graph: Graph) -> Any:
    import rdflib

    note_losses(graph)
    rows = graph.statements[~graph.statements.derived]
    target: Any = rdflib.Dataset() if (rows.context >= 0).any() else rdflib.Graph()
    for prefix, namespace in used_prefixes(graph).items():
        target.bind(prefix, namespace, replace=True)

    @cache
    def term(code: int) -> Any:
        if code < 0:
            value, form = graph.literals.values[~code], graph.literals.form(~code)
            if form.startswith("@"):
                return rdflib.Literal(value, lang=form[1:])
            datatype = None if form == names.STRING else rdflib.URIRef(form)
            return rdflib.Literal(value, datatype=datatype, normalize=False)
        iri, identifier = graph.nodes.iris[code], graph.nodes.ids[code]
        if not iri.startswith(names.BLANK) or identifier == iri:
            return rdflib.URIRef(iri)
        label = identifier.removeprefix("_:")
        return rdflib.BNode(label if iri == names.mint(names.BLANK, label) else f"b{code}")

    predicates = [rdflib.URIRef(predicate.iri) for predicate in graph.predicates]
    columns = (rows.subject, rows.predicate, rows.object, rows.context)
    for s, p, o, context in zip(*(column.tolist() for column in columns), strict=True):
        triple = (term(s), predicates[p], term(o))
        target.add(triple if context < 0 else (*triple, term(context)))
    return target
