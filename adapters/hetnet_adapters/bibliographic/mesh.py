"""Medical subject headings, as they turn up among keywords."""

import re

# MeSH's qualifiers, present and former, and the links that Emtree has beside them.
_QUALIFIERS = (
    "abnormalities|administration (?:&|and) dosage|adverse effects|agonists|analysis|biosynthesis"
    "|analogs (?:&|and) derivatives|anatomy (?:&|and) histology|antagonists (?:&|and) inhibitors"
    "|blood supply|blood|cerebrospinal fluid|chemical synthesis|chemically induced|chemistry"
    "|classification|complications?|congenital|contraindications|cytology|deficiency|diagnosis"
    "|diagnostic imaging|diagnostic use|diet therapy|drug effects|drug therapy|economics|education"
    "|embryology|enzymology|epidemiology|ethics|ethnology|etiology|genetics|history|immunology"
    "|growth (?:&|and) development|injuries|innervation|instrumentation|manpower|metabolism"
    "|isolation (?:&|and) purification|legislation (?:&|and) jurisprudence|methods|microbiology"
    "|mortality|nursing|organization (?:&|and) administration|parasitology|pathogenicity|pathology"
    "|pharmacokinetics|pharmacology|physiology|physiopathology|poisoning|psychology|radiography"
    "|prevention (?:&|and) control|prevention|radiation effects|radionuclide imaging|radiotherapy"
    "|rehabilitation|secondary|secretion|standards|statistics (?:&|and) numerical data|surgery"
    "|supply (?:&|and) distribution|therapeutic use|therapy|toxicity|transmission|transplantation"
    "|trends|ultrasonography|ultrastructure|urine|utilization|veterinary|virology|side effect"
    "|adverse drug reaction|disease management|drug (?:combination|comparison|dose|interaction)"
)
_ONE = rf"\*?(?:{_QUALIFIERS})"
_QUALIFIED = re.compile(
    # MEDLINE; Ovid, with codes; Cochrane, in brackets; and CINAHL, after dashes.
    rf"(?:(?:/ ?{_ONE})+|(?:/[a-z &]+)*/\*.*|/[a-z]{{2}}(?:, [a-z]{{2}})* \[[^\]]*\]|/"
    rf"| \[(?:\*[^\]]*|{_ONE}(?:, {_ONE})*)\]| -- (?i:{_ONE}))$"
)


def unqualified(keyword: str) -> str:
    """A heading without its star and qualifiers. Any other keyword stays as it is.

    >>> [unqualified(k) for k in ("*Stroke/drug therapy", "Stroke [etiology]", "science/history")]
    ['Stroke', 'Stroke', 'science/history']
    """
    if "/" not in keyword and "[" not in keyword and "--" not in keyword:
        return keyword.lstrip("*") or keyword
    is_heading = not keyword[:1].islower() or "*" in keyword or keyword.endswith("]")
    return (_QUALIFIED.sub("", keyword).lstrip("*") if is_heading else "") or keyword
