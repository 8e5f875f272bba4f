"""Tables with a row for each node of a graph that is too large to hold.

Every operation here also takes plain NumPy and SciPy arrays, and is then the plain operation. So
a view is written once, for a graph in memory and for a stored one.
"""

from .backend import Backend as Backend
from .linking import (
    Rows as Rows,
    across as across,
    extremes as extremes,
    near as near,
    repeatedly as repeatedly,
    times as times,
    transposed as transposed,
)
from .tables import (
    Blocks as Blocks,
    Layout as Layout,
    each as each,
    filled as filled,
    kept as kept,
    marked as marked,
    total as total,
)
