"""The graph, selections of its entities, paths through it, and tasks on it."""

from hetnet.graph.builder import GraphBuilder
from hetnet.graph.classes import Class, Classes
from hetnet.graph.entities import Entities, select_entities
from hetnet.graph.evidence import known_labels, paths_to_labels
from hetnet.graph.graph import Graph
from hetnet.graph.joining import align, join
from hetnet.graph.label_relations import label_candidates
from hetnet.graph.labels import LabelRow, Labels
from hetnet.graph.paths import Path, Step, distinct_steps
from hetnet.graph.task import Task, make_task
from hetnet.graph.terms import Vocabulary, term_counts, with_terms

Graph.entities = select_entities
Graph.task = make_task

__all__ = [
    "Class",
    "Classes",
    "Entities",
    "Graph",
    "GraphBuilder",
    "LabelRow",
    "Labels",
    "Path",
    "Step",
    "Task",
    "Vocabulary",
    "align",
    "distinct_steps",
    "join",
    "known_labels",
    "label_candidates",
    "paths_to_labels",
    "term_counts",
    "with_terms",
]
