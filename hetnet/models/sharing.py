"""Models to give away: trained again on what several records share, and without the records."""

from collections import Counter
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from hetnet.classify import AutoClassifier, Classifier, EvidenceSource
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.core.registry import register
from hetnet.decide import FixedCut, RCut
from hetnet.decide.base import ThresholdDecider
from hetnet.evaluate import measure
from hetnet.evaluate.sufficiency import why_no_figure
from hetnet.features import Representation
from hetnet.graph import Entities, GraphBuilder, Labels
from hetnet.graph.classes import NO_CLASS
from hetnet.graph.columns import Column, Report, Timeline
from hetnet.graph.names import SCHEMA_PREDICATES, SKOS
from hetnet.results import Explanation
from hetnet.text import tokenize

_OTHER = ("attributes", "features")
_OF_CLASSES = [SKOS + name for name in ("prefLabel", "altLabel", "notation")]


@register("shared")
class SharedModel(AutoClassifier):
    """What `share_model` makes. Its one training entity is a blank record that names the fields."""

    stores = ("holds_", "quality_", "original_quality_")
    holds_: list[str]
    quality_: dict[str, float] | None
    original_quality_: dict[str, float] | None

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        cure = "Give it new files to label, or use the model that it was made from."
        raise InputError("this needs the training records, which a shared model lacks", cure=cure)

    fit = update = _refuse
    held_out_ = later_ = _plain_held_out = property(_refuse)

    def explain(self, entity: str | Entities, label: str | None = None) -> Explanation:
        return self._refuse() if isinstance(entity, str) else super().explain(entity, label)


def check_has_records(model: Classifier) -> None:
    if isinstance(model, SharedModel):
        model._refuse()


def share_model(model: Classifier, min_records: int = 3) -> SharedModel:
    """A linear model of the same task that holds no record. Its `holds_` says what it does hold.

    It learns from the records' own fields, without the words and category values that fewer than
    `min_records` of them use. Links, augmenters and the kind of `model` are not carried over.
    """
    check_has_records(model)
    original, X, labels = estimated_quality(model), model.training_, model.labels_
    if np.isin(X.classes.entities(X.graph), X.index).any():
        raise InputError("the classes are records themselves", cure="Share it with its data.")
    if X.classes.listed and not labels.sizes[labels.classes != NO_CLASS].all():
        cure = "Label some entities of each class, or give away the file of classes."
        raise InputError("a shared model learns from labels, and some classes have none", cure=cure)
    values = _common_values(X, min_records)
    decide = model.decide if isinstance(model.decide, ThresholdDecider | FixedCut | RCut) else None
    if decide is not model.decide:
        notice(f"The shared model does without the original's {type(model.decide).__name__}.")
    views = {
        "its own text": Representation("smooth-ltc", content=["words"], lead=6.0),
        "its attributes": Representation("smooth-ltc", content=_OTHER, min_df=min_records),
    }
    redacted = _records(X, values, blank=False)
    widths = {name: view.fit_transform(redacted).shape[1] for name, view in views.items()}
    sources = [EvidenceSource(view, name=name) for name, view in views.items() if widths[name]]
    if not sources:
        problem = f"no word or attribute is common to {min_records} records, and links name others"
        raise InputError(problem, cure="Train on records with text, or share it with its data.")
    trained: Any = AutoClassifier(sources, decide=decide, random_state=model.random_state)
    trained.fit(redacted, labels)

    shared: Any = SharedModel()
    vars(shared).update(vars(trained), decider_=trained.decider_, certainty_=trained.certainty_)
    shared.known_words_ = trained.known_words_ and trained.known_words_.for_sharing(X)
    shared.training_ = _records(X, values, blank=True)
    for source in shared.sources_:
        source.training_ = shared.training_
    # The blank record's labels are the class priors, which score entities without evidence.
    prior = sparse.csr_array(trained.labels_.prior[None])
    shared.labels_ = Labels(prior, trained.labels_.classes, labels.multilabel, np.ones(1))
    shared.quality_, shared.original_quality_ = estimated_quality(trained), original
    words, attributes = widths.values()
    shared.holds_ = [
        f"{words:,} words that {min_records} records or more use, names too, with their weights",
        f"{attributes:,} such category values, ranges of numbers or features, with their weights",
        f"the ids, names and frequencies of {prior.shape[1]:,} classes, and how they go together",
        "the names of the fields, columns and types",
    ]
    return shared


def estimated_quality(model: Classifier) -> dict[str, float] | None:
    """The model's own estimate, if there are labels enough for any."""
    if isinstance(model, SharedModel):
        return model.quality_
    outcome = model.outcome()
    if why_no_figure(model.labels_):
        return None
    quality = measure(outcome.truth, outcome.assigned)
    return {"micro_f1": quality.micro_f1, "macro_f1": quality.macro_f1}


def _common_values(X: Entities, least: int) -> dict[str, list[list[str]]]:
    """For each field's IRI and each record: its numbers, and its common words or categories."""
    graph, found = X.graph, dict[str, list[list[str]]]()
    for field in (field for field in graph.fields.values() if field.kind != "id"):
        rows = [field.values_of(entity) for entity in X.index.tolist()]
        if field.kind == "text":
            rows = [list(tokenize(" ".join(row))) for row in rows]
        uses = Counter(value for row in rows for value in set(row))
        kept = {value for value, n in uses.items() if n >= least or field.kind == "number"}
        if kept:
            found[field.iri] = [[value for value in row if value in kept] for row in rows]
    return found


def _records(X: Entities, values: dict[str, list[list[str]]], blank: bool) -> Entities:
    """The classes and either nameless records with these values, or one record with empty ones."""
    graph, whole, builder = X.graph, X.graph.whole, GraphBuilder(X.graph.language)
    index = [builder.node(f"urn:hetnet:shared:{n}") for n in range(1 if blank else len(X))]
    for iri in X.hiding.targets:
        for record in index:
            builder.add_type(record, iri)
    if not blank:
        # Terms are numbered as first seen, which would reveal the first record: sort them first.
        words = sorted({word for rows in values.values() for row in rows for word in row})
        builder.text(builder.node("urn:hetnet:shared:words"), "words", " ".join(words))
    for iri, rows in values.items():
        field = graph.values_of(iri)
        code = builder.predicate(field.name, field.kind, iri=iri)
        if field.kind == "text":
            rows = [[" ".join(words)] for words in rows]
        for record, row in zip(index, [[""]] if blank else rows, strict=True):
            for value in row:
                builder.statement(record, code, builder.literal(value))
    for name, block in () if blank else graph.features.items():
        builder.features(name, index, X.features(name, block.matrix.shape[1]))
    if called := whole.predicate_catalog.names.get(X.hiding.label or ""):
        label = builder.predicate(called, "category", iri=X.hiding.label)
        builder.statement(index[0], label, builder.literal(""))
    for field in map(whole.values_of, [*_OF_CLASSES, SCHEMA_PREDICATES["deprecated"]]):
        own = np.isin(field.entities, X.classes.entities(whole))
        for entity, code in zip(field.entities[own], field.codes[own], strict=True):
            literal = builder.literal(whole.literals.values[code], whole.literals.form(code))
            concept = builder.node(whole.nodes.iris[entity])
            builder.statement(concept, builder.predicate(field.iri), literal)
    known = whole.report
    columns = [Column("", c.name, c.role, "", c.separator, c.missing) for c in known.columns]
    builder.report = Report(columns=columns, restatements=known.restatements)
    builder.report.marc_headings = known.marc_headings
    builder.report.frame_columns = known.frame_columns
    # The rules of dating may name records. The dates themselves serve only the estimate.
    members, hiding = np.array(index, np.int32), replace(X.hiding, dating=None)
    records = hiding.apply(builder.build(), members)
    if X.times is not None and not blank:
        dates = np.full(len(records), -np.inf)
        dates[members] = X.times
        records = replace(records, timeline=Timeline(dates, float(X.times.min())))
    return replace(X, graph=records, index=members, hiding=hiding)
