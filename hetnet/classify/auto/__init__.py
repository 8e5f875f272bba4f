"""The default classifier: a stack whose sources a search proposes."""

from .candidate import PARTS as PARTS
from .classifier import AutoClassifier as AutoClassifier
