"""Classifiers as weighted rules: probabilistic Datalog, compiled to SQL for DuckDB and Spark."""

from hetnet.rules.classifier import RuleClassifier
from hetnet.rules.engines import DuckDB, Spark
from hetnet.rules.exporting import export
from hetnet.rules.graph_view import graph_relations
from hetnet.rules.kernel import RuleKernelSVM
from hetnet.rules.program import Program, Result
from hetnet.rules.relations import Relation
from hetnet.rules.task_view import model_relation, task_relations

__all__ = [
    "DuckDB",
    "Program",
    "Relation",
    "Result",
    "RuleClassifier",
    "RuleKernelSVM",
    "Spark",
    "export",
    "graph_relations",
    "model_relation",
    "task_relations",
]
