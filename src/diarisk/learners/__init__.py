"""scikit-learn classifiers. Each imports its training library only when it is fitted."""

from diarisk.learners.base import Learner
from diarisk.learners.calibrated import CalibratedClassifier
from diarisk.learners.catboost import CatBoostClassifier
from diarisk.learners.ensembles.blend import BlendClassifier
from diarisk.learners.ensembles.hybrid import HybridClassifier
from diarisk.learners.ensembles.stacking import StackingClassifier
from diarisk.learners.ensembles.voting import VotingClassifier
from diarisk.learners.forests import (
    DecisionTreeClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
)
from diarisk.learners.knn import KNNClassifier
from diarisk.learners.logistic import LogisticClassifier
from diarisk.learners.naive_bayes import NaiveBayesClassifier
from diarisk.learners.networks import (
    AMNNClassifier,
    CNNClassifier,
    DNNClassifier,
    HSSAEClassifier,
    KANClassifier,
    LSTMClassifier,
    MLPClassifier,
    SSAEClassifier,
)
from diarisk.learners.registry import make_learner
from diarisk.learners.spline_logistic import SplineLogisticClassifier
from diarisk.learners.svm import SVMClassifier
from diarisk.learners.tuning import TunedClassifier
from diarisk.learners.xgboost import XGBoostClassifier

__all__ = [
    "AMNNClassifier",
    "BlendClassifier",
    "CNNClassifier",
    "CalibratedClassifier",
    "CatBoostClassifier",
    "DNNClassifier",
    "DecisionTreeClassifier",
    "ExtraTreesClassifier",
    "HSSAEClassifier",
    "HybridClassifier",
    "KANClassifier",
    "KNNClassifier",
    "LSTMClassifier",
    "Learner",
    "LogisticClassifier",
    "MLPClassifier",
    "NaiveBayesClassifier",
    "RandomForestClassifier",
    "SSAEClassifier",
    "SVMClassifier",
    "SplineLogisticClassifier",
    "StackingClassifier",
    "TunedClassifier",
    "VotingClassifier",
    "XGBoostClassifier",
    "make_learner",
]
