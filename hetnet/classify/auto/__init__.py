"""The default classifier: a stack whose sources a search proposes."""

from hetnet.classify.auto.candidates import PARTS
from hetnet.classify.auto.classifier import AutoClassifier
from hetnet.decide import CalibratedCut

__all__ = ["PARTS", "AutoClassifier", "CalibratedCut"]
