"""RDF on the schema that is too large to hold: its names from a sample, and its types by SQL."""

from dataclasses import replace

from hetnet.core.notices import notice
from hetnet.formats.protocol import Cutting, NotInPieces
from hetnet.graph import GraphBuilder, names
from hetnet.large.coding import Coded
from hetnet.large.sampling import first_look
from hetnet_adapters.bibliographic.rdf.mappings import built_in_triples, mappings_of
from hetnet_adapters.bibliographic.rdf.native import LINKS, add_types, excepted_types, is_native
from hetnet_adapters.bibliographic.rdf.records import record_signs, restore_names

_IRI = names.SCHEMA_PREDICATES


def add_stored_types(cutting: Cutting, coded: Coded) -> Coded:
    """What `add_types` would add to the whole graph."""
    if not coded.codes(*record_signs()) and not coded.entities(record_signs()):
        return coded
    look, builder = first_look(coded), GraphBuilder()
    mappings = mappings_of(built_in_triples())
    builder.statements(builder.include(look)[1])
    if builder.knows(names.SCHEMA_TYPES["paper"]):
        restore_names(builder)
    if not is_native(look, mappings):
        like = cutting.options.like
        if cutting.can_hold or (like is not None and like.whole.report.restatements):
            raise NotInPieces(
                "its records must be mapped as the model's were, and are too many for that",
                file=coded.start.report.place,
                cure="Raise --memory, or train on this file.",
            )
        notice("RDF of this size is read as it stands: its records are neither mapped nor merged.")
        return coded
    add_types(builder, look, mappings)
    named = builder.build()
    coded = replace(
        coded, predicates=named.predicates, type_names=named.nodes.type_names, look=named
    )
    coded.space.store(
        "papers",
        f"""(SELECT node FROM ({coded.members([names.SCHEMA_TYPES["paper"]])}) AS typed
            UNION SELECT subject FROM statements WHERE {coded.uses(_IRI["author"])})
        INTERSECT SELECT subject FROM statements
            WHERE {coded.uses(_IRI["title"])} AND object IS NULL
        EXCEPT SELECT node FROM ({coded.members(excepted_types(mappings))}) AS others""",
    )
    members = {"paper": "SELECT node FROM papers"}
    for relation, type in LINKS.items():
        members[type] = f"""SELECT DISTINCT object AS node FROM statements
            WHERE {coded.uses(_IRI[relation])} AND subject IN (SELECT node FROM papers)"""
    members["reference"] += " AND object NOT IN (SELECT node FROM papers)"
    return coded.with_types(members)
