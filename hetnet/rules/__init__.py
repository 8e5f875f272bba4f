"""Classifiers as weighted rules: probabilistic Datalog, compiled to SQL for DuckDB and Spark."""

from hetnet.rules.engines import DuckDB, Spark
from hetnet.rules.graph_relations import graph_relations
from hetnet.rules.program import Program, Result
from hetnet.rules.relations import Relation

__all__ = ["DuckDB", "Program", "Relation", "Result", "Spark", "graph_relations"]
