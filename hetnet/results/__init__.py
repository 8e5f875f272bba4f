"""Predictions, their explanations, and queries over them."""

from hetnet.results.explanation import Contribution, Evidence, Explanation
from hetnet.results.prediction import Prediction, Suggestion
from hetnet.results.predictions import Predictions, TieredPredictions
from hetnet.results.sparql import query

__all__ = [
    "Contribution",
    "Evidence",
    "Explanation",
    "Prediction",
    "Predictions",
    "Suggestion",
    "TieredPredictions",
    "query",
]
