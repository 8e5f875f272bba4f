"""Classifiers as weighted rules: probabilistic Datalog, compiled to SQL for DuckDB and Spark."""

from ..core.exports import export_imports
from .classifier import RuleClassifier as RuleClassifier
from .engines import DuckDB as DuckDB, Spark as Spark
from .exporting import export as export
from .graph_view import graph_relations as graph_relations
from .kernel import RuleKernelSVM as RuleKernelSVM
from .program import Program as Program, Result as Result
from .relations import Relation as Relation
from .task_view import model_relation as model_relation, task_relations as task_relations

export_imports(globals())
