"""An entity and its explanation, cut down to what a reviewer can take in at a glance."""

from collections.abc import Iterable

from hetnet.classify import Classifier
from hetnet.errors import InputError
from hetnet.graph import Class, Entities
from hetnet.results.explanation import Evidence


def excerpt(X: Entities, length: int = 600) -> str:
    """The start of one entity's text, after its name."""
    text = " ".join(X.texts()[0][: 8 * length].split()).replace(X.names[0], "", 1).strip()
    return text if len(text) <= length else text[: length - 1] + "…"


def reasons_for(model: Classifier, X: Entities, best: Class) -> list[str]:
    try:
        why = model.explain(X, best.id)
    except InputError:
        # Not every kind of model explains itself.
        return []
    parts = {
        "terms": _telling(why.terms, 5, whole=True),
        "neighbours": _telling(why.neighbours, 3),
        "evidence": [s.source for s in why.sources if s.contribution > 0][:2],
    }
    return [f"{kind} for {best.name}: {', '.join(x)}" for kind, x in parts.items() if x]


def _telling(evidence: Iterable[Evidence], count: int, whole: bool = False) -> list[str]:
    """Names that speak for a class, less sums like "(the rest)" and, if `whole`, parts of words."""
    names = (found.name or found.id for found in evidence if found.contribution > 0)
    return [n for n in names if not n.startswith("(") and not (whole and "…" in n)][:count]
