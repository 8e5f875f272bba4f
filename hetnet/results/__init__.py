"""Predictions, their explanations, and queries over them."""

from ..core.exports import export_imports
from .explanation import (
    Contribution as Contribution,
    Evidence as Evidence,
    Explanation as Explanation,
)
from .prediction import Prediction as Prediction, Suggestion as Suggestion
from .predictions import Predictions as Predictions, TieredPredictions as TieredPredictions
from .sparql import query as query

export_imports(globals())
