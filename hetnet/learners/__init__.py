"""Learners: what a source of evidence does with its vectors."""

from hetnet.learners.adaptive_knn import SizeAdaptiveKNN
from hetnet.learners.base import Learner
from hetnet.learners.boosting import Boosting
from hetnet.learners.kernel_svm import KernelSVM
from hetnet.learners.knn import KNN
from hetnet.learners.linear import GivenScores
from hetnet.learners.logistic import LogisticRegression
from hetnet.learners.meta import Bagging, Chain, OneVsRest, PowerSet
from hetnet.learners.naive_bayes import BernoulliNaiveBayes, ComplementNaiveBayes, NaiveBayes
from hetnet.learners.perceptron import Perceptron
from hetnet.learners.retrieval import LanguageModel, TfIcf
from hetnet.learners.ridge import KernelRidge, Ridge
from hetnet.learners.rocchio import Rocchio
from hetnet.learners.svm import SVM
from hetnet.learners.votes import LabelVotes

__all__ = [
    "KNN",
    "SVM",
    "Bagging",
    "BernoulliNaiveBayes",
    "Boosting",
    "Chain",
    "ComplementNaiveBayes",
    "GivenScores",
    "KernelRidge",
    "KernelSVM",
    "LabelVotes",
    "LanguageModel",
    "Learner",
    "LogisticRegression",
    "NaiveBayes",
    "OneVsRest",
    "Perceptron",
    "PowerSet",
    "Ridge",
    "Rocchio",
    "SizeAdaptiveKNN",
    "TfIcf",
]
