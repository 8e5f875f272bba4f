"""Learners: what a content classifier does with its vectors."""

from hetnet.classify.learners.adaptive_knn import SizeAdaptiveKNN
from hetnet.classify.learners.bagging import Bagging
from hetnet.classify.learners.base import Learner
from hetnet.classify.learners.boosting import Boosting
from hetnet.classify.learners.knn import KNN
from hetnet.classify.learners.logistic import LogisticRegression
from hetnet.classify.learners.naive_bayes import BernoulliNaiveBayes, NaiveBayes
from hetnet.classify.learners.perceptron import Perceptron
from hetnet.classify.learners.reductions import Chain, OneVsRest, PowerSet
from hetnet.classify.learners.retrieval import LanguageModel, TfIcf
from hetnet.classify.learners.rocchio import Rocchio
from hetnet.classify.learners.svm import SVM, KernelSVM

__all__ = [
    "KNN",
    "SVM",
    "Bagging",
    "BernoulliNaiveBayes",
    "Boosting",
    "Chain",
    "KernelSVM",
    "LanguageModel",
    "Learner",
    "LogisticRegression",
    "NaiveBayes",
    "OneVsRest",
    "Perceptron",
    "PowerSet",
    "Rocchio",
    "SizeAdaptiveKNN",
    "TfIcf",
]
