"""What a model file and a decision log give, as plain values that can be pinned."""

import json
from dataclasses import asdict

import hetnet
from hetnet.models.sharing import estimated_quality


def model_results(path):
    """Its estimate, and its answers for its own graph and for the new file beside it."""
    model = hetnet.load_model(path)
    graphs = model.training_.graph.whole, hetnet.load_for(model, path.parent / "new.ttl")
    own, new = (model.classify(hetnet.entities_for(model, graph)) for graph in graphs)
    try:
        explained = own.explain(own[0].entity).total
    except hetnet.InputError:
        explained = None
    answers = {
        p.entity: {
            "labels": sorted(p.labels),
            "certainty": p.certainty,
            "scores": {s.label.id: s.score for s in p.suggestions[:4]},
        }
        for p in [*list(own)[:3], *list(new)[:3]]
    }
    try:
        estimate = (estimated_quality(model) or vars(model.outcome().quality()))["micro_f1"]
    except hetnet.InputError:
        estimate = None
    results = {"micro_f1": estimate, "explained": explained} | answers
    return json.loads(json.dumps(results), parse_float=lambda number: round(float(number), 5))


def log_results(path):
    with hetnet.DecisionLog(path, create=False) as log:
        results = {
            "entries": [asdict(entry) for entry in log.entries()],
            "decisions": {iri: entry.labels for iri, entry in log.decisions().items()},
            "skipped": sorted({e.iri for e in log.standing() if e.action == "skip"}),
            "disagreements": [[entry.number for entry in views] for views in log.disagreements()],
        }
    return json.loads(json.dumps(results))
