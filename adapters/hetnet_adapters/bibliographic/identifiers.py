"""Identifiers in one spelling, `scheme:value`, however an export writes them."""

import re
from urllib.parse import unquote

# A pattern that starts with plain text is found far sooner.
_DOI = re.compile(r"10\.(?<!\d10\.)\d{4,9}/[^\s\"]+")
_ISSN = re.compile(r"(?<![\d-])(\d{4})-?(\d{3}[\dxX])(?![\d-])")
_ORCID = re.compile(r"(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dX])")
_OF_WORKS = re.compile(
    r"(?:pmid:? ?|pubmed:? |pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/)(?P<pmid>\d+)"
    r"|\b(?P<pmcid>pmc\d{4,})\b"
    r"|(?P<scopus>2-s2\.0-\d+)"
    r"|\b(?:wos|isi):(?P<wos>\w{15})"
    r"|(?:openalex\.org/(?:works/)?|openalex:)(?P<openalex>w\d+)"
    r"|\b(?P<lens>(?:\d{3}-){4}\d\d[\dx])\b"
    r"|(?:arxiv\.org/(?:abs|pdf)/|arxiv[:.] ?)(?P<arxiv>\d{4}\.\d{4,5}|[a-z-]+/\d{7})"
    r"|(?:dblp:|dblp\.(?:org|uni-trier\.de)/rec/(?:bib/)?)(?P<dblp>\w+/[\w/-]+)"
)
_OPENALEX = "https://openalex.org/w"
# OpenAlex's stand-ins for the authors whom it could not tell or has deleted, and for deleted works.
_NO_AUTHOR = ("A9999999999", "A5317838346")
DELETED_WORK = "W4285719527"
_DELETED = f"openalex:{DELETED_WORK.lower()}"
_LENS_HINT = re.compile(r"-\d{3}-\d")


def doi_in(text: str) -> str:
    """The first DOI, in its own capitals; empty if there is none.

    >>> doi_in("https://doi.org/10.1002%2FAR.25209."), doi_in("(doi:10.1016/S0048(02)1-4)")
    ('10.1002/AR.25209', '10.1016/S0048(02)1-4')
    """
    if "10." not in text:
        return ""
    found = _DOI.search(unquote(text) if "%" in text else text)
    doi = found[0].rstrip(".,;]") if found else ""
    return doi[:-1] if doi.endswith(")") and doi.count(")") > doi.count("(") else doi


def identifiers_in(text: str) -> list[str]:
    """The identifiers of works in a text, but for DOIs.

    >>> identifiers_in("PMID: 123; arXiv:2101.00001v2")
    ['pmid:123', 'arxiv:2101.00001']
    """
    text = text.lower()
    if text.startswith(_OPENALEX) and (number := text[len(_OPENALEX) :]).isdecimal():
        found = [f"openalex:w{number}"]
    elif _has_hint(text):
        found = [f"{m.lastgroup}:{m[m.lastgroup or 0]}" for m in _OF_WORKS.finditer(text)]
    else:
        return []
    return [one for one in found if one != _DELETED] if _DELETED in found else found


def _has_hint(text: str) -> bool:
    """Most references hold no identifier, which a regular expression is slow to see."""
    return (
        ("pm" in text and ("pmi" in text or "pmc" in text))
        or (":" in text and ("wos:" in text or "isi:" in text))
        or ("x" in text and ("openalex" in text or "arxiv" in text))
        or ("-" in text and ("2-s2" in text or bool(_LENS_HINT.search(text))))
        or "pubmed" in text
        or "dblp" in text
    )


def may_identify(text: str) -> bool:
    """A quick test of much text: false only if it has no identifier of a work or a person."""
    text = text.lower()
    words = ("doi", "orcid", "pmid", "pmc", "pubmed", "2-s2", "wos:", "isi:", "openalex", "arxiv")
    return any(word in text for word in (*words, "dblp")) or bool(_LENS_HINT.search(text))


def issns_in(text: str) -> tuple[str, ...]:
    """
    >>> issns_in("03064530 (ISSN); 1553-734x")
    ('issn:0306-4530', 'issn:1553-734X')
    """
    if len(text) < 8:
        return ()
    return tuple(f"issn:{first}-{last.upper()}" for first, last in _ISSN.findall(text))


def openalex_authors_in(text: str) -> tuple[str, ...]:
    """
    >>> openalex_authors_in("https://openalex.org/A504"), openalex_authors_in("A9999999999")
    (('openalex:A504',), ())
    """
    if not text:
        return ()
    code = text.strip().rpartition("/")[2].upper()
    is_author = code[:1] == "A" and code[1:].isdigit() and code not in _NO_AUTHOR
    return (f"openalex:{code}",) if is_author else ()


def orcids_in(text: str) -> tuple[str, ...]:
    return tuple("orcid:" + "-".join(parts) for parts in _ORCID.findall(text)) if text else ()


def scheme_of(identifier: str) -> str:
    return identifier.partition(":")[0]
