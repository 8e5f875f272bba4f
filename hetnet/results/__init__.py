"""Predictions, their explanations, and queries over them."""

from hetnet.results.explanation import (
    Contribution,
    Evidence,
    Explanation,
    ModelSummary,
    SourceShare,
)
from hetnet.results.predictions import Decision, Prediction, Predictions, Suggestion
from hetnet.results.sparql import query
from hetnet.results.tiered import TieredPredictions

__all__ = [
    "Contribution",
    "Decision",
    "Evidence",
    "Explanation",
    "ModelSummary",
    "Prediction",
    "Predictions",
    "SourceShare",
    "Suggestion",
    "TieredPredictions",
    "query",
]
