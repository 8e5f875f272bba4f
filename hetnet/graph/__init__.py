"""The graph, selections of its entities, paths through it, and tasks on it."""

from ..core.exports import export_imports
from . import entities, picture, task
from .builder import GraphBuilder as GraphBuilder
from .classes import Class as Class, Classes as Classes
from .entities import Entities as Entities
from .evidence import known_labels as known_labels, paths_to_labels as paths_to_labels
from .graph import Graph as Graph
from .joining import align as align, join as join
from .label_relations import label_candidates as label_candidates
from .labels import LabelRow as LabelRow, Labels as Labels
from .paths import Path as Path, Step as Step, distinct_steps as distinct_steps
from .task import Task as Task
from .terms import Vocabulary as Vocabulary, term_counts as term_counts, with_terms as with_terms

Graph.entities = entities.select_entities
Graph.task = task.make_task
Graph._repr_svg_ = picture.schema_svg

export_imports(globals())
