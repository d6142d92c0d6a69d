"""Neural networks, all on one JAX trainer. JAX is imported by the first fit, not before."""

from diarisk.learners.networks.amnn import AMNNClassifier
from diarisk.learners.networks.autoencoders import HSSAEClassifier, SSAEClassifier
from diarisk.learners.networks.dense import DNNClassifier, MLPClassifier
from diarisk.learners.networks.kan import EdgeCurves, KANClassifier, edge_curves
from diarisk.learners.networks.losses import weight_penalty
from diarisk.learners.networks.sequences import CNNClassifier, LSTMClassifier

__all__ = [
    "AMNNClassifier",
    "CNNClassifier",
    "DNNClassifier",
    "EdgeCurves",
    "HSSAEClassifier",
    "KANClassifier",
    "LSTMClassifier",
    "MLPClassifier",
    "SSAEClassifier",
    "edge_curves",
    "weight_penalty",
]
