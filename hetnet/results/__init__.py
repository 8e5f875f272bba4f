"""Predictions, their explanations, and queries over them."""

from hetnet.results.explanation import Explanation
from hetnet.results.predictions import Prediction, Predictions, Suggestion
from hetnet.results.sparql import Database, query

__all__ = ["Database", "Explanation", "Prediction", "Predictions", "Suggestion", "query"]
