"""How plainly each entity names each class: the first guesses of a model without labels."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hetnet.core.matrices import dense, divide, indicator, normalise_rows, row_sums, with_values
from hetnet.features import ClassNames, View
from hetnet.features.class_names import strongest
from hetnet.graph import Class, Entities
from hetnet.graph.exploring import adjacency

# A text with all words of a name is this many times as like it as their weights say.
_WHOLE_NAME = 3
# A text with a share s of a name is s to this power as like it.
_PARTIAL = 1.5
# With fewer users, how alike they are says nothing of a word.
_FEWEST_USERS = 4
# In standard deviations: an embedding this close to a name's is a first guess.
_CLOSE = 2.0


class Mentions(NamedTuple):
    """Tables of entities by classes."""

    # From 0 up; a typical mention is 1.
    words: np.ndarray
    # Whether all words of one of the class's names are there.
    is_whole: np.ndarray
    # As `words`, by embeddings.
    meaning: np.ndarray | None = None

    @property
    def strengths(self) -> np.ndarray:
        return self.words if self.meaning is None else self.words + self.meaning


def mentions_in_words(
    pool: Entities, rows: np.ndarray, classes: list[Class], words: View, relations: tuple[str, ...]
) -> Mentions:
    """In each entity's text, or its neighbours'. `rows` are the entities' topics."""
    graph = pool.graph
    texts, owners = _names(classes, graph.language)
    links = normalise_rows(adjacency(graph, relations)[pool.index])
    near = pool.select(np.union1d(pool.index, links.indices))
    names = sparse.csr_array(words.transform(texts))
    terms = np.unique(names.indices)
    names, uses = names[:, terms], sparse.csr_array(words.transform(near))[:, terms]
    has = uses.sign()
    # "Diseases" in several names tells them apart no better than "system" marks out a subject.
    sharers = row_sums((_owned(owners) @ names).sign().T)
    worth = _coherence(has[near.index.searchsorted(pool.index)], rows) / sharers
    names = with_values(names, names.data * worth[names.indices])
    cells = ((uses @ names.T) * (has @ normalise_rows(names).T).power(_PARTIAL)).tocoo()
    *places, best = strongest((cells.row, owners[cells.col], cells.data), len(classes))
    found = sparse.csr_array((best, tuple(places)), (len(near), len(classes)))
    whole = ClassNames().for_classes(classes, graph.language).transform(near)
    found = found + (_WHOLE_NAME - 1) * found * whole
    reach = (indicator(np.arange(len(pool)), pool.index, links.shape) + links)[:, near.index]
    return Mentions(typical(dense(reach @ found) ** 0.7), dense(reach @ whole) > 0)


def likeness_in_meaning(
    vectors: np.ndarray, view: View, classes: list[Class], language: str
) -> np.ndarray:
    """How far each entity's embedding stands out as being close to a class's names."""
    texts, owners = _names(classes, language)
    cosines = vectors @ dense(_owned(owners) @ view.transform(texts)).T
    leads = divide(cosines - cosines.mean(axis=0), cosines.std(axis=0))
    # In a small collection, or a large class, none may stand out that far.
    bars = np.minimum(_CLOSE, leads.max(axis=0) - 1)
    return typical(np.maximum(0, leads - bars) * cosines.any(axis=0))


def shared(strengths: np.ndarray) -> np.ndarray:
    """An entity that names several classes is shared among them."""
    return (strengths * normalise_rows(strengths)).astype(np.float32)


def typical(likeness: np.ndarray) -> np.ndarray:
    """Scaled so that a typical match of each class is 1, be its name long or short."""
    return divide(likeness * likeness.sum(axis=0), (likeness**2).sum(axis=0)).astype(np.float32)


def _names(classes: list[Class], language: str) -> tuple[Entities, np.ndarray]:
    """All names as texts, and the column of each one's class."""
    texts = [name for member in classes for name in member.names]
    owners = np.repeat(np.arange(len(classes)), [len(member.names) for member in classes])
    return Entities.from_texts(texts, language), owners


def _owned(owners: np.ndarray) -> sparse.csr_array:
    return indicator(owners, np.arange(len(owners)), (owners[-1] + 1, len(owners)))


def _coherence(has: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    """For each word, how alike the entities are that use it: the root of their mean product."""
    rows, users = rows - rows.mean(axis=0), row_sums(has.T)
    products = ((has.T @ rows) ** 2).sum(axis=1) - has.T @ (rows**2).sum(axis=1)
    found = np.sqrt(np.maximum(1e-4, divide(products, users * (users - 1))))
    is_known = users >= _FEWEST_USERS
    return np.where(is_known, found, np.median(found[is_known]) if is_known.any() else 1)
