"""What the name of a column suggests. Every pattern is for a `column_key`."""

import re

from hetnet.formats.cells import column_key
from hetnet.graph import names
from hetnet.text.nouns import without_s

ROW_ID = ("entity", "id", "@id", "_id", ":id")
ENDS = (
    ("source", "target"),
    ("source_id", "target_id"),
    ("src", "dst"),
    ("from", "to"),
    ("from_id", "to_id"),
    ("subject", "object"),
    ("head", "tail"),
    ("node1", "node2"),
    ("citing", "cited"),
    (":start_id", ":end_id"),
)
RELATION = (
    "relation",
    "predicate",
    "relationship",
    "edge_type",
    "labele",
    ":type",
    "interaction",
    "type",
    "label",
    "edge_label",
)
WEIGHT = ("weight", ":weight")
# A row that has one of these is a header.
KNOWN = frozenset({"entity", "id", "label", "title", "text", "abstract", "source", "target"})

# The columns that hetnet adds to a user's own table.
PREDICTED = ("hetnet_predicted", "hetnet_origin")
ALWAYS_TYPE = re.compile(r"rdf:type|@type|:labels?|labelv|node_?type|entity_type")
LABEL = re.compile(r"labels?|class(?:es)?|categor(?:y|ies)|target|y|label_.*|.*_label")
TEXT = re.compile(
    r"(?:.*[_.])?(?:title|abstract|description|text|body|summary|content|comment|headline)|name"
)
LINK = re.compile(
    r"(?:.*_)?(?:author|creator|editor|director|actor|venue|journal|conference|publisher|keyword"
    r"|tag|genre|topic|affiliation|country|language)s?(?:_\d+)?(?:[_.]names?)?|subjects"
)
REFERENCE = re.compile(
    r"cites|cited_by|citations|references|refs|links|parent|broader|related|reports_?to"
)
IDENTIFIER = re.compile(
    r"(?:.*[_.-])?(?:ids?|identifier|key|doi|isbn|issn|pmid|uuid|url|uri|link|code|no)"
)
DATE = re.compile(r"(?:.*_)?(?:date|datum)|date_.*")
# English words, which are no ids.
_ENDS_IN_ID = re.compile(r"(?:pa|ac|flu|liqu|lip|sol|val|gr|hybr|cov|pyram|plasm|[rnl]o)id$")
TIME = re.compile(r".*(?:time|timestamp|date|_at|_on)|ts|epoch")
LAYOUT = frozenset({"x", "y", "z", "r", "g", "b", "size"})


def words(name: str) -> str:
    """A column's key, with an id at its end as a word of its own.

    >>> [words(name) for name in ("AlbumId", "userID", "movieid", "PMID", "Uric acid", "valid")]
    ['album_id', 'user_id', 'movie_id', 'pmid', 'uric_acid', 'valid']
    """
    key = column_key(re.sub(r"(?<=[a-z])(?=(?:I[dD]s?|Key|Code|No|Date)$)", " ", name))
    return key if _ENDS_IN_ID.search(key) else re.sub(r"(?<=[a-z]{4})(?=id$)", "_", key)


def subject_of(key: str) -> str:
    """What a column or a file is about, however it is numbered or inflected.

    >>> [subject_of(key) for key in ("actor_2_name", "actors", "actor_id", "categories", "class")]
    ['actor', 'actor', 'actor', 'category', 'class']
    """
    return without_s(re.sub(r"(?<=.)(?:_?\d+)?(?:[_.](?:names?|ids?))?$", "", key, count=1))


def predicate_iri(name: str, key: str) -> str:
    if names.is_iri(name):
        return name
    return names.SCHEMA_PREDICATES.get(key) or names.mint(names.PROPERTY, key)
