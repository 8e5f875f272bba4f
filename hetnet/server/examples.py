"""Queries to start from, written for the graph at hand."""

from hetnet.graph import Entities, Graph
from hetnet.graph.names import abbreviate
from hetnet.server.records import usual_fields, usual_relations
from hetnet.server.schemas import Example


def examples(training: Entities) -> list[Example]:
    graph = training.graph
    texts = [field.iri for field in usual_fields(training).values() if field.kind == "text"]
    titles = [field.iri for field in graph.naming.name_fields if field.iri in texts] or texts
    title = f"\n  OPTIONAL {{ ?entity {_term(graph, titles[0])} ?text }}" if titles else ""
    queries = {
        "Predictions by class": "SELECT ?class (COUNT(?entity) AS ?entities) WHERE {\n"
        "  ?entity hn:predicted ?class .\n}\nGROUP BY ?class\nORDER BY DESC(?entities)",
        "Least certain": f"SELECT ?entity {'?text ' * bool(title)}?class ?certainty WHERE {{\n"
        "  [] a hn:Prediction ; hn:assigned true ;\n"
        "     hn:entity ?entity ; hn:class ?class ; hn:certainty ?certainty ."
        f"{title}\n}}\nORDER BY ?certainty\nLIMIT 20",
        "Latest decisions": "SELECT ?time ?reviewer ?entity ?class WHERE {\n"
        "  ?decision a hn:Decision ; hn:entity ?entity ;\n"
        "     hn:reviewer ?reviewer ; prov:generatedAtTime ?time .\n"
        "  OPTIONAL { ?decision hn:class ?class }\n}\nORDER BY DESC(?time)\nLIMIT 20",
    }
    forward = [r for name, r in usual_relations(training).items() if not name.startswith("^")]
    for relation in forward[:1]:
        queries[f"Classes by {relation.name}"] = (
            "SELECT ?linked ?class (COUNT(?entity) AS ?entities) WHERE {\n"
            f"  ?entity hn:predicted|hn:decided ?class ; {_term(graph, relation.iri)} ?linked .\n"
            "}\nGROUP BY ?linked ?class\nORDER BY DESC(?entities)\nLIMIT 20"
        )
    queries["What the graph holds"] = (
        "SELECT ?predicate (COUNT(*) AS ?statements) WHERE {\n  ?s ?predicate ?o .\n}\n"
        "GROUP BY ?predicate\nORDER BY DESC(?statements)"
    )
    return [Example(title=title, query=query) for title, query in queries.items()]


def _term(graph: Graph, iri: str) -> str:
    short = abbreviate(iri, graph.prefixes)
    return f"<{iri}>" if short == iri or ":-" in short else short
