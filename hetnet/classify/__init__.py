"""Classifiers of content, of links, and of both."""

from hetnet.classify.base import Classifier
from hetnet.classify.content import ContentClassifier
from hetnet.classify.hybrid import HybridClassifier
from hetnet.classify.knn import KNN
from hetnet.classify.learner import Learner
from hetnet.classify.naive_bayes import NaiveBayes
from hetnet.classify.relational import RelationalClassifier

__all__ = [
    "KNN",
    "Classifier",
    "ContentClassifier",
    "HybridClassifier",
    "Learner",
    "NaiveBayes",
    "RelationalClassifier",
]
