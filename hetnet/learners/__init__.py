"""Learners: what a source of evidence does with its vectors."""

from ..core.exports import export_imports
from .base import Learner as Learner
from .boosting import Boosting as Boosting
from .kernel_svm import KernelSVM as KernelSVM
from .knn import KNN as KNN, SizeAdaptiveKNN as SizeAdaptiveKNN
from .linear import GivenScores as GivenScores
from .meta import Bagging as Bagging, Chain as Chain, OneVsRest as OneVsRest, PowerSet as PowerSet
from .naive_bayes import (
    BernoulliNaiveBayes as BernoulliNaiveBayes,
    ComplementNaiveBayes as ComplementNaiveBayes,
    NaiveBayes as NaiveBayes,
)
from .retrieval import LanguageModel as LanguageModel, Rocchio as Rocchio, TfIcf as TfIcf
from .ridge import KernelRidge as KernelRidge, Ridge as Ridge
from .scikit_linear import LogisticRegression as LogisticRegression, Perceptron as Perceptron
from .self_training import SelfTraining as SelfTraining
from .svm import SVM as SVM
from .trees import BoostedTrees as BoostedTrees
from .votes import LabelVotes as LabelVotes

export_imports(globals())
