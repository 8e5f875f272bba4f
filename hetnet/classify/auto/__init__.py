"""The default classifier, which finds its own sources of evidence."""

from hetnet.classify.auto.candidates import PARTS
from hetnet.classify.auto.classifier import AutoClassifier
from hetnet.classify.auto.thresholds import CalibratedCut

__all__ = ["PARTS", "AutoClassifier", "CalibratedCut"]
