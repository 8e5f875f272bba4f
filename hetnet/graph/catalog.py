"""Short names for a graph's types or predicates, and the way back from a name to an IRI."""

from collections import Counter
from collections.abc import Mapping

from hetnet.core.errors import InputError, listed, unknown_name
from hetnet.graph.names import abbreviate, expand, local_name


class Catalog:
    """Names for IRIs: the declared name, else the local name, else whatever tells twins apart."""

    def __init__(
        self,
        kind: str,
        declared: Mapping[str, str | None],
        schema: Mapping[str, str],
        prefixes: dict[str, str],
    ) -> None:
        self._kind, self._schema, self._prefixes = kind, schema, prefixes
        wanted = {iri: name or local_name(iri) for iri, name in declared.items()}
        uses = Counter(wanted.values())
        self.names = {
            iri: name if declared[iri] or uses[name] == 1 else abbreviate(iri, prefixes)
            for iri, name in wanted.items()
        }
        self._iris = {name: iri for iri, name in self.names.items()}

    def candidates(self, name: str) -> list[str]:
        """The IRIs that a name may mean, by the first way of reading it that finds any."""
        name = str(name)  # An rdflib term is text that equals no plain text.
        if name in self._iris:
            return [self._iris[name]]
        if (iri := expand(name, self._prefixes)) in self.names:
            return [iri]
        if local := [iri for iri in self.names if local_name(iri) == name]:
            return local
        if self._schema.get(name) in self.names:
            return [self._schema[name]]
        return [iri for iri, short in self.names.items() if _loose(short) == _loose(name)]

    def iri(self, name: str) -> str:
        """The IRI of a short name, a prefixed name or an IRI."""
        found = self.candidates(name)
        if not found:
            raise unknown_name(self._kind, name, self._iris)
        if len(found) > 1:
            choices = listed((self.names[iri] for iri in found), 20)
            raise InputError(
                f"the {self._kind} {name!r} is ambiguous", cure=f"Use one of: {choices}."
            )
        return found[0]

    def __contains__(self, name: str) -> bool:
        return bool(self.candidates(name))


def _loose(name: str) -> str:
    return "_".join(name.casefold().replace("_", " ").split())
