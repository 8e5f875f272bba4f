"""A model's classes in the languages of their vocabulary."""

from hetnet.graph import Class, Entities
from hetnet.graph.names import SKOS


class Vocabulary:
    def __init__(self, training: Entities) -> None:
        self._graph = graph = training.graph.whole
        classes = training.classes
        pairs = zip(classes.ids, classes.entities(graph).tolist(), strict=True)
        self._entities = {label: entity for label, entity in pairs if entity >= 0}
        forms = {
            graph.literals.form(code)
            for field in graph.naming.name_fields
            for entity in self._entities.values()
            for code in field.codes_of(entity)
        }
        tags = {form[1:].partition("-")[0] for form in forms if form.startswith("@")}
        self.languages = sorted(tags) or [training.graph.language]
        own = training.graph.language
        self.language = own if own in self.languages else self.languages[0]

    @classmethod
    def of(cls, training: Entities) -> "Vocabulary":
        return training.graph.cached(("server.vocabulary", training), lambda: cls(training))

    def name(self, label: Class, language: str) -> str:
        """The preferred name in a language; failing that, in any."""
        if label.id not in self._entities:
            return label.name
        names = self._graph.naming.names(self._entities[label.id], language, synonyms=False)
        return names[0] if names else label.name

    def notation(self, label: Class) -> str | None:
        if label.id not in self._entities:
            return None
        notations = self._graph.values_of(SKOS + "notation").values_of(self._entities[label.id])
        return notations[0] if notations else None
