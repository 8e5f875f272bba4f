"""A model's classes in the languages of their vocabulary."""

from hetnet.core.cache import once_each
from hetnet.graph import Class, Entities
from hetnet.graph.names import SKOS


class Vocabulary:
    def __init__(self, training: Entities) -> None:
        self._graph = graph = training.graph.whole
        pairs = zip(training.classes.ids, training.classes.entities(graph).tolist(), strict=True)
        self._entities = {label: entity for label, entity in pairs if entity >= 0}
        forms = {
            graph.literals.form(code)
            for field in graph.naming.name_fields
            for entity in self._entities.values()
            for code in field.codes_of(entity)
        }
        tags = {form[1:].partition("-")[0] for form in forms if form.startswith("@")}
        own = training.graph.language
        self.languages = sorted(tags) or [own]
        self.language = own if own in self.languages else self.languages[0]

    @once_each
    def describe(self, label: Class, language: str) -> tuple[str, str | None]:
        """The preferred name in a language, failing that in any; and the notation."""
        if label.id not in self._entities:
            return label.name, None
        graph, entity = self._graph, self._entities[label.id]
        names = graph.naming.names(entity, language, synonyms=False)
        notations = graph.values_of(SKOS + "notation").values_of(entity)
        return [*names, label.name][0], [*notations, None][0]


@once_each
def vocabulary_of(training: Entities) -> Vocabulary:
    return Vocabulary(training)
