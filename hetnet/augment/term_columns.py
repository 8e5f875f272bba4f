"""From words that people write to the columns of vectors."""

from collections.abc import Sequence

from scipy import sparse

from hetnet.core.matrices import indicator
from hetnet.features.context import Context
from hetnet.features.space import terms_of


def columns_of(texts: Sequence[str], context: Context) -> sparse.csr_array:
    """Texts by columns: the term or phrase that each is, else its words, else the column so named.

    The last serves attributes, and the ids of the entities in a relational classifier's vectors.
    """
    terms, position = (
        terms_of(context),
        {name: column for column, name in enumerate(context.columns)},
    )

    def names(text: str) -> list[str]:
        if terms is None or (" " in text and text in position):
            return [text]
        phrase = terms.analyzer.phrase(text)
        return [phrase] if phrase in position else phrase.split()

    cells = [(i, position[n]) for i, text in enumerate(texts) for n in names(text) if n in position]
    return indicator(
        [c[0] for c in cells], [c[1] for c in cells], (len(texts), len(context.columns))
    )
