"""Learners: what a source of evidence does with its vectors."""

from hetnet.learners.base import Learner
from hetnet.learners.boosting import Boosting
from hetnet.learners.kernel_svm import KernelSVM
from hetnet.learners.knn import KNN, SizeAdaptiveKNN
from hetnet.learners.linear import GivenScores
from hetnet.learners.meta import Bagging, Chain, OneVsRest, PowerSet
from hetnet.learners.naive_bayes import BernoulliNaiveBayes, ComplementNaiveBayes, NaiveBayes
from hetnet.learners.retrieval import LanguageModel, Rocchio, TfIcf
from hetnet.learners.ridge import KernelRidge, Ridge
from hetnet.learners.scikit_linear import LogisticRegression, Perceptron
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
