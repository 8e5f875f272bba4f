"""Queries to start from, written for the graph at hand."""

from textwrap import indent

import numpy as np

from hetnet.core.cache import once_each
from hetnet.graph import Entities, Graph
from hetnet.graph.names import abbreviate
from hetnet.server.plain_words import in_words
from hetnet.server.records import usual_relations
from hetnet.server.schemas import Example

# A record's labels, wherever they come from.
_LABELS = "hn:decided|hn:given|hn:predicted"


@once_each
def examples(training: Entities) -> list[Example]:
    graph = training.graph.whole
    classes = training.classes.entities(graph)

    def named(inner: str, shown: dict[str, np.ndarray], kept: str, order: str) -> str:
        return _with_names(graph, inner, shown, kept, order)

    queries = {
        "Records by class": named(
            "SELECT ?class (COUNT(?record) AS ?records) WHERE {\n"
            f"  ?record {_LABELS} ?class .\n}} GROUP BY ?class",
            {"class": classes},
            "?records",
            "DESC(?records)",
        ),
        "Least certain": named(
            "SELECT ?record ?class ?certainty WHERE {\n"
            "  [] a hn:Prediction ; hn:assigned true ;\n"
            "     hn:entity ?record ; hn:class ?class ; hn:certainty ?certainty .\n"
            "} ORDER BY ?certainty LIMIT 20",
            {"record": training.index, "class": classes},
            "?certainty",
            "?certainty",
        ),
        "Latest decisions": named(
            "SELECT ?record ?class ?reviewer ?time WHERE {\n"
            "  ?decision a hn:Decision ; hn:entity ?record ;\n"
            "     hn:reviewer ?reviewer ; prov:generatedAtTime ?time .\n"
            "  OPTIONAL { ?decision hn:class ?chosen }\n"
            '  BIND(COALESCE(?chosen, "(none)") AS ?class)\n'
            "} ORDER BY DESC(?time) LIMIT 20",
            {"record": training.index, "class": classes},
            "?reviewer ?time",
            "DESC(?time)",
        ),
    }
    forward = [r for name, r in usual_relations(training).items() if not name.startswith("^")]
    for relation in forward[:1]:
        queries[f"Classes by {in_words(relation.name)}"] = named(
            "SELECT ?linked ?class (COUNT(?record) AS ?records) WHERE {\n"
            f"  ?record {_LABELS} ?class ;\n     {_term(graph, relation.iri)} ?linked .\n"
            "} GROUP BY ?linked ?class ORDER BY DESC(?records) LIMIT 20",
            {"linked": relation.targets, "class": classes},
            "?records",
            "DESC(?records)",
        )
    queries["What the graph holds"] = (
        "SELECT ?predicate (COUNT(*) AS ?statements) WHERE {\n  ?s ?predicate ?o .\n}\n"
        "GROUP BY ?predicate\nORDER BY DESC(?statements)"
    )
    return [Example(title=title, query=query) for title, query in queries.items()]


def _with_names(
    graph: Graph, inner: str, shown: dict[str, np.ndarray], kept: str, order: str
) -> str:
    """A query's answer with names in the place of the `shown` variables, if those have any."""
    fields = [*graph.naming.name_fields, *graph.fields_of("text")]
    selected, lookups = [], ""
    for variable, entities in shown.items():
        field = next((f for f in fields if np.isin(entities[:100], f.entities).any()), None)
        if field is None:
            selected.append(f"?{variable}")
            continue
        name, language = f"?{variable}Label", ""
        if len({graph.literals.form(code) for code in field.codes[:1000].tolist()}) > 1:
            language = (
                f' FILTER(LANG({name}) = "" || langMatches(LANG({name}), "{graph.language}"))'
            )
        selected.append(f"(SAMPLE(COALESCE({name}, ?{variable})) AS ?{variable}Name)")
        lookups += f"  OPTIONAL {{ ?{variable} {_term(graph, field.iri)} {name}{language} }}\n"
    if not lookups:
        return inner if "ORDER BY" in inner else f"{inner} ORDER BY {order}"
    head, grouped = "\n       ".join([*selected, kept]), " ".join(f"?{name}" for name in shown)
    return (
        f"SELECT {head} WHERE {{\n  {{ {indent(inner, '    ').lstrip()} }}\n{lookups}}}\n"
        f"GROUP BY {grouped} {kept}\nORDER BY {order}"
    )


def _term(graph: Graph, iri: str) -> str:
    short = abbreviate(iri, graph.prefixes)
    return f"<{iri}>" if short == iri or ":-" in short else short
