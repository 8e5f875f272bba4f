"""Subject headings and class numbers: what they say, and what of them another record can share."""

from hetnet.graph import names
from hetnet_adapters.bibliographic.marc.fields import Field, unpunctuated
from hetnet_adapters.bibliographic.record import Heading

SUBJECTS = ("600", "610", "611", "630", "647", "650", "651")
SUBDIVISIONS = "vxyz"
# All that names the subject: not its subdivisions, relator, medium or address.
_NAME = "abcdfgklmnopqrst"


def heading_of(field: Field) -> Heading:
    """
    >>> heading_of(Field.parse("630", "00\\x1faBible.\\x1fpGenesis\\x1fvMaps.")).subdivided
    'Bible. Genesis--Maps'
    """
    if field.tag not in SUBJECTS:
        return Heading(field.text("a"))
    # In the name of a meeting, $e is a subordinate unit.
    label = field.text(_NAME + "e" * (field.tag == "611"))
    divisions = [unpunctuated(part) for part in field.all(SUBDIVISIONS)]
    codes = [code.removeprefix("(uri)").strip().rstrip(".") for code in field.all("0")]
    authority = next(filter(names.is_iri, codes), codes[0] if codes else "")
    return Heading(label, authority, subdivided="--".join([label, *divisions]) * bool(divisions))


def reusable(field: Field) -> list[Field]:
    """A field's labels, each as a field, less what is true of this one record only."""
    if field.tag == "653":
        return [field._replace(subfields=[("a", term)]) for term in field.all("a")]
    if not field.indicators:
        return [field]
    # Links and the part that is meant; beside a class number, the item number and the agency.
    return [field.without("368" + "bq" * field.tag.startswith("0"))]
