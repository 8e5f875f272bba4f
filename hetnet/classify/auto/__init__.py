"""The default classifier: a stack whose sources a search proposes."""

from ...decide import CalibratedCut as CalibratedCut
from .candidates import PARTS as PARTS
from .classifier import AutoClassifier as AutoClassifier
