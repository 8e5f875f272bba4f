"""An entity and its explanation, cut down to what a reviewer can take in at a glance."""

from collections.abc import Iterable

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.graph import Entities
from hetnet.results.explanation import Evidence
from hetnet.review.queues import Item


def excerpt(X: Entities, length: int) -> str:
    """The start of one entity's text, after its name."""
    text = " ".join(X.texts()[0][: 8 * length].split()).replace(X.names[0], "", 1).strip()
    return text if len(text) <= length else text[: length - 1] + "…"


def reasons_for(model: Classifier, item: Item) -> list[str]:
    if not item.evidence or not item.suggestions:
        return ["nothing is known of it, so these are the commonest classes"]
    X, best = item.X, item.suggestions[0].label
    try:
        why = model.explain(X, best.id)
    except InputError:
        # Not every kind of model explains itself.
        return []
    # Terms can come from the neighbours too, but a reviewer looks for them in the text.
    text, terms = X.texts()[0].casefold(), [t for t in _in_favour(why.terms) if "…" not in t]
    parts = {
        "terms": ([term for term in terms if term.casefold() in text] or terms)[:5],
        "neighbours": [f"“{name}”" for name in _in_favour(why.neighbours)][:3],
        "evidence": [s.source for s in why.sources if s.contribution > 0][:2],
    }
    return [f"{kind} for {best.name}: {', '.join(x)}" for kind, x in parts.items() if x]


def _in_favour(evidence: Iterable[Evidence]) -> list[str]:
    """Names that speak for a class, less sums like "(the rest)"."""
    names = (found.name or found.id for found in evidence if found.contribution > 0)
    return [name for name in names if not name.startswith("(")]
