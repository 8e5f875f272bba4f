"""Converting the content of a model file of format 1 into format 2, before any object is made.

Format 1 stored each object's attributes as they were. The constants here are those of its code.
"""

import re
from collections.abc import Iterator
from functools import cache, partialmethod
from typing import Any

import numpy as np

from hetnet.core.registry import components, name_of
from hetnet.models.archive import Stored
from hetnet.models.encoding import Decoder
from hetnet.text import Analyzer, stop_words

# A value as a file has it: plain JSON, or a reference to an object or an array.
Tree = Any
State = dict[str, Tree]

_CONSTANTS: dict[str, State] = {
    **{n: {"slope": 4.0} for n in ("svm", "kernel-svm", "perceptron", "scikit-learn")},
    **{n: {"ends": 500} for n in ("collections", "link-context")},
    "rule-kernel-svm": {"slope": 4.0},
    "analyzer": {"longest_phrase": 3},
    "boosting": {"slope": 2.0},
    "logistic-regression": {"slope": 1.0},
    "expected-errors": {"candidates": 10},
    "document-dependency": {"most_ends": 500},
}
_RENAMED = {
    "path": {"routes": "alternatives"},
    "hierarchical": {"_tree": "tree"},
    "score-context": {"_held_out": "table", "_held_out_fields": "field_tables"},
}
_WORDING = {
    "^the content around the .+ among its own kind$": "the topics of nearby entities of its type",
    "^the content around the .+": "the topics of nearby entities",
    "'s place in the whole graph$": "'s community in the graph",
    "^the count of ": "the number of ",
}


class Converter:
    """A method `_name` rewrites the state of the class registered as `name`, or of a subclass."""

    def __init__(self, stored: Stored) -> None:
        self.stored, self.old = stored, list(stored.objects)
        self.value = Decoder(stored.objects, stored.arrays, []).decode
        self.view, self.content = cache(self.new_view), cache(self.new_content)

    def run(self) -> None:
        classes = components()
        for number, entry in enumerate(self.old):
            state = dict(entry["state"])
            self.stored.objects[number] = entry | {"state": state}
            for name in filter(None, map(name_of, classes.get(entry["class"], object).__mro__)):
                state |= _CONSTANTS.get(name, {})
                for old, new in _RENAMED.get(name, {}).items():
                    state |= {new: state.pop(old)} if old in state else {}
                # The settings of a model may hold parts that were never fitted.
                is_fitted = any(key.endswith("_") for key in state)
                if is_fitted or not hasattr(classes[name], "get_params"):
                    getattr(self, "_" + name.replace("-", "_"), id)(state)

    def state(self, reference: Tree) -> State:
        return self.old[reference["object"]]["state"]

    def kind(self, reference: Tree) -> str:
        return self.old[reference["object"]]["class"] if "object" in reference else ""

    def add(self, kind: str, /, **state: Tree) -> Tree:
        self.stored.objects.append({"class": kind, "state": state})
        return {"object": len(self.stored.objects) - 1}

    def array(self, values: Any) -> Tree:
        self.stored.arrays.append(np.asarray(values))
        return {"array": len(self.stored.arrays) - 1}

    def prior(self, model: State) -> np.ndarray:
        labels = self.value(self.state(model["labels_"])["matrix"])
        return np.bincount(labels.indices, minlength=labels.shape[1]) / labels.shape[0]

    def _analyzer(self, state: State) -> State:
        state["stop_list"] = {"frozenset": list(stop_words(state["language"])) * state["stop"]}
        return state

    def _score_context(self, state: State) -> None:
        del state["_folds"], state["_fitting"]

    def _document_boost(self, state: State) -> None:
        # A weight of 0 emptied an entity even at the power 0.
        state["power_"] = state["power"] or 1e-300

    def _class_boost(self, state: State) -> None:
        if state["source"] or state["file"]:
            state["power"] = 1.0

    def _rocchio(self, state: State) -> None:
        state |= {"bias_": self.array([0.0] * state["weights_"]["shape"][1]), "multilabel_": False}

    def _term_space(self, state: State) -> None:
        old = self.state(state.pop("content"))
        fields, features = _items(old["categories"]) + _items(old["bounds"]), old["features"]
        named = [*old["text_fields"], *(name for name, _ in fields), *features["keys"]]
        only = old["only"] if old["only"] is None or "text" in named else [*old["only"], "text"]
        words, count = old["words"], len(self.state(old["vocabulary"])["terms"])
        terms = {"analyzer": old["analyzer"], "vocabulary": old["vocabulary"], "only": only}
        counters = [self.add("terms", **terms, spellings=words[:count], fields=old["text_fields"])]
        for name, (width, signed) in self.value(features).items():
            counters.append(self.counts(name, width, self.array(range(width)), signed))
            words = words[: len(words) - width * (1 + signed)]
        values = [{"tuple": ["", name, choices]} for name, choices in fields]
        counters.insert(1, self.add("attributes", types=[], values=values, spellings=words[count:]))
        state["counters"] = counters

    def counts(self, block: str, width: int, columns: Tree, signed: bool | None) -> Tree:
        how = {True: "split", False: "drop", None: "keep"}[signed]
        return self.add("feature-counts", block=block, width=width, columns=columns, negatives=how)

    def source(self, model: State, view: Tree, learner: Tree, prior: Any, **more: Tree) -> Tree:
        more |= {"view": view, "view_": view, "learner": learner, "learner_": learner}
        more |= {"training_": model["training_"], "prior_": self.array(prior)}
        return self.add("evidence-source", **more)

    def one_source(self, model: State, view: Tree, learner: Tree, name: Tree = None) -> None:
        model["sources_"] = [self.source(model, view, learner, self.prior(model), name=name)]
        settings = {"weights": "equal", "normalise": "none"}
        model["combiner_"] = self.add("weighted-sum", **settings, shares_=self.array([1.0]))

    def identity(self, model: State) -> Tree:
        size = len(self.prior(model))
        parts = [self.array(np.ones(size)), *(self.array(range(n)) for n in (size, size + 1))]
        weights = {"sparse": "csr", "parts": parts, "shape": [size, size]}
        return self.add("given-scores", weights_=weights, bias_=self.array(np.zeros(size)))

    def transformer(self, fitted: Tree) -> Tree:
        if self.kind(fitted) in ("representation", "embeddings"):
            return fitted
        return self.add("transformer-view", transformer=fitted, transformer_=fitted)

    def _content_classifier(self, model: State) -> None:
        view = self.transformer(model.pop("representation_"))
        self.one_source(model, view, model.pop("learner_"), "its own content")

    def _relational(self, model: State) -> None:
        state = {"paths_": model.pop("paths_"), "augmenters_": model.pop("link_augmenters_")}
        state |= {key: model[key] for key in ("path", "training_", "labels_")}
        self.one_source(model, self.add("path-labels", **state), self.identity(model))

    def _name_matching(self, model: State) -> None:
        names, analyzer = model.pop("names_"), model.pop("analyzer_")
        phrases = [name for own in names for name in own]
        terms = Analyzer(self.state(analyzer)["language"]).analyse(phrases).terms
        state = {"match": "phrase", "half_at": model["half_at"], "analyzer_": analyzer}
        state |= {"terms_": self.add("vocabulary", terms=terms), "phrases_": phrases}
        state["owners_"] = self.array([column for column, own in enumerate(names) for _ in own])
        view = self.add("class-names", **state, titles_=[own[0] for own in names])
        self.one_source(model, view, self.identity(model))

    def member(self, name: str, fitted: Tree, width: int, **more: Tree) -> Tree:
        more |= {"name": name, "classifier": fitted, "model_": fitted, "width_": width}
        return self.add("classifier-source", **more, floor=1e-4, step=0.125)

    def members(self, model: State) -> int:
        members, width = _items(model.pop("members_")), len(self.prior(model))
        model["sources_"] = [self.member(name, member, width) for name, member in members]
        return len(members)

    def _hybrid(self, model: State) -> None:
        self.members(model)
        shares = self.array(model.pop("weights_")["values"])
        settings = {"weights": model["weights"], "normalise": model["normalise"]}
        model["combiner_"] = self.add("weighted-sum", **settings, shares_=shares)

    def _stacking(self, model: State) -> None:
        count, weights = self.members(model), model.pop("weights_")
        totals = self.value(weights)[:-1].reshape(-1, count).sum(0) if weights else np.ones(count)
        state = {"indicators": model["indicators"], "stretch": 100, "steps": [4, 8]}
        state |= {"weights_": weights, "shares_": self.array(totals / totals.sum())}
        state["multilabel_"] = self.state(model["labels_"])["multilabel"]
        seen = self.array(self.prior(model) > 0)
        model["combiner_"] = self.add("reliability-combiner", **state, seen_=seen)

    def committee(self, model: State, kind: str, rule: str, **more: Tree) -> None:
        count = self.members(model)
        own = ("representation_", "index_", "quality_", "predictors_", "choice_")
        state = {key: model.pop(key) for key in own if key in model}
        state |= {key: model[key] for key in ("neighbours", "predictor", "share") if key in model}
        state["shares_"] = model.pop("weights_", None) or self.array(np.ones(count) / count)
        model["combiner_"] = self.add(kind, rule=rule, **state, **more)

    def vote(self, model: State, rule: str) -> None:
        self.committee(model, "vote", rule, tie_break=0.001)

    _majority_vote = partialmethod(vote, rule="majority")
    _weighted_vote = partialmethod(vote, rule="weighted")
    _dynamic_selection = partialmethod(vote, rule="selection")
    _best_per_entity = partialmethod(committee, kind="choice", rule="best")
    _augment_hard = partialmethod(committee, kind="choice", rule="hard")

    def _adaptive_combination(self, model: State) -> None:
        # A dynamic selection is a subclass, and has been converted by now.
        if "members_" in model:
            self.vote(model, "adaptive")

    def _auto(self, model: State) -> None:
        old, _ = self.state(model.pop("model_")), model.pop("seed_")
        ensemble, graph = self.state(old["ensemble"]), self.state(model["training_"])["graph"]
        settings = {"language": self.value(graph).language, "stop": True}
        self.analyzer = self.add("analyzer", **self._analyzer(settings))
        prior = self.prior(model)[self.value(old["seen"])]
        model["sources_"] = [*self.sources(model, ensemble["sources"]["tuple"], prior)]
        state = {f"{key}_": self.source_weights(ensemble[key]) for key in ("linked", "alone")}
        state |= _fitted(old, "relations", "multilabel", "seen") | _fitted(ensemble, "shares")
        unseen = old["unseen"] and self.unseen(self.state(old["unseen"]))
        model["combiner_"] = self.add("logistic-combiner", **state, unseen_=unseen, unnamed=-12.0)
        # These sources hold weights but cannot learn, so the first update must search afresh.
        model["drift_"] = self.add("drift", labels=0, statements=0, changed=0)

    def sources(self, model: State, sources: Tree, prior: Any) -> Iterator[Tree]:
        for source in map(self.state, sources):
            kind, view, fit = self.kind(source["view"]), *map(self.state, source.values())
            name, state = view["description"], {"weights_": fit["weights"], "bias_": fit["offset"]}
            for pattern, words in _WORDING.items():
                name = re.sub(pattern, words, name)
            if kind == "auto.member":
                yield self.member(name, view["model"], len(prior), blank=-1, given=False)
                continue
            if "examples" in fit:
                state |= {"examples_": fit["examples"], "gamma_": fit["sharpness"]}
                learner = self.add("kernel-ridge", **state)
            else:
                how = "label-votes" if kind == "auto.peers" else "given-scores"
                learner = self.add(how, **state, drift_=fit["drift"], voters_=None)
            more = {"name": name, "given": False, "blank": view.get("commonplace", 0)}
            yield self.source(model, self.view(source["view"]["object"]), learner, prior, **more)

    def source_weights(self, blend: Tree) -> Tree:
        stack, dependence = self.state(blend).values()
        if dependence is not None:
            shares, weights = self.state(dependence).values()
            dependence = self.add("label-dependence", co_occurrence=shares, weights=weights)
        return self.add("source-weights", **self.state(stack), dependence=dependence)

    def unseen(self, old: State) -> Tree:
        words, letters, shares = self.state(old["mentions"]).values()
        parts = {"words": self.view(words["object"]), "letters": self.letters(self.state(letters))}
        mentions = self.add("mentions", **parts, shares=shares, bounds=[0.3, 0.5, 0.7, 0.9])
        return self.add("unseen-classes", mentions=mentions, gains=old["gains"])

    def letters(self, old: State) -> Tree:
        return self.add(
            "letter-runs", analyzer=self.analyzer, vocabulary=old["vocabulary"], length=4
        )

    def terms(self, old: State, lead: float) -> Tree:
        state = {"vocabulary": old["vocabulary"], "spellings": old["spellings"], "fields": []}
        return self.add("terms", analyzer=self.analyzer, **state, lead=lead, lead_length=25.0)

    def weighted(self, old: State, *counters: Tree) -> Tree:
        weighting = self.add("weighting", scheme="smooth-ltc", binary=False, idf=old["weights"])
        space = self.add("term-space", counters=list(counters), weighting=weighting)
        fitted: State = {"augmenters_": [], "boosts_": [], "columns_": None, "style_": None}
        return self.add("representation", weighting="smooth-ltc", space_=space, **fitted)

    def derived(self, kind: str, inner: Tree, /, **state: Tree) -> Tree:
        return self.add(kind, view=inner, view_=inner, **state)

    def new_content(self, number: int) -> Tree:
        kind, old = self.old[number].values()
        match kind.removeprefix("auto."):
            case "words":
                return self.weighted(old, self.terms(old, 6.0))
            case "phrases":
                terms = self.terms(self.state(old["words"]), 0.0)
                pairs = self.add("word-pairs", terms=terms, pairs=old["pairs"])
                return self.weighted(old, terms, pairs)
            case "letters":
                return self.weighted(old, self.letters(old))
            case "attributes":
                fields = [*_items(old["categories"]), *(pair["tuple"] for pair in old["ranges"])]
                state = {"types": old["types"], "spellings": old["spellings"]}
                values = [{"tuple": [iri, "", choices]} for iri, choices in fields]
                return self.weighted(old, self.add("attributes", **state, values=values))
            case "counts":
                name, width, columns, _ = old.values()
                return self.weighted(old, self.counts(name, width, columns, None))
            case "numbers":
                return self.add("ranks", **_fitted(old, *old))
            case "measurements" | "vectors":
                name, width, columns, *_ = old.values()
                state = _fitted(old, "width", *list(old)[3:])
                state["names_"] = [f"{name} feature {c}" for c in self.value(columns).tolist()]
                kind = "standardised" if "mean" in old else "ranks"
                return self.add(kind, features=name, columns=columns, **state)
            case "embedded":
                return self.derived("unit-length", self.transformer(old["transformer"]))
        state = _fitted(old, "columns", "basis", "mean")
        return self.derived("topics", self.content(old["content"]["object"]), **state)

    def new_view(self, number: int) -> Tree:
        kind, old = self.old[number].values()
        path = {"path": old.get("path"), "path_": old.get("path")}
        if self.kind(old.get("content", {})) == "auto.other_labels":
            training, blank = self.state(old["content"]).values()
            state = {"paths_": [old["path"]], "training_": training, "labels_": blank}
            return self.add("path-labels", training_labels=False, augmenters_=[], **state)
        content = self.content(old["content"]["object"]) if "content" in old else None
        match kind.removeprefix("auto."):
            case "own":
                return self.derived("unit-length", content) if old["normalise"] else content
            case "gathered":
                return self.derived("neighbour-mean", content, normalise=old["normalise"], **path)
            case "tallied":
                return self.derived("neighbour-counts", content, **path)
            case "identities":
                return self.add("linked-entities", weights_=old["weights"], **path)
            case "peers":
                return self.add("labelled-neighbours", examples_=old["training"], **path)
            case "name_match":
                state = _fitted(old, "terms", "shares", "owners", "titles")
                state |= {"match": "each" if old["early"] else "all", "prefixes": old["loose"]}
                state |= {"half_at": 10, "shortest_prefix": 3}
                return self.add("class-names", analyzer_=self.analyzer, **state)
            case "diffusion":
                views = [self.content(topics["object"]) for topics in old["topics"]["tuple"]]
                state = {"views": views, "views_": views, "steps": old["stops"]}
                return self.add("diffusion", relations_=old["relations"], **state)
            case "spectrum":
                return self.add("spectrum", rounds=3, **_fitted(old, *old))
            case "position":
                whole, columns = old["spectrum"], np.arange(old["rank"])
            case _:
                whole, (_, topics, steps) = old["diffusion"], self.state(old["diffusion"]).values()
                width = sum(len(self.value(self.state(t)["mean"])) for t in topics["tuple"])
                columns = width * steps["tuple"].index(old["steps"]) + self.value(old["columns"])
        return self.derived("unit-length", self.view(whole["object"]), columns=self.array(columns))


def _items(mapping: Tree) -> list[tuple[Tree, Tree]]:
    return list(zip(mapping["keys"], mapping["values"], strict=True))


def _fitted(old: State, *keys: str) -> State:
    return {f"{key}_": old[key] for key in keys}
