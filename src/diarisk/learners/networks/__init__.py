"""Neural networks, all on one JAX trainer. JAX is imported by the first fit, not before."""

from diarisk.learners.networks.dense import DNNClassifier, MLPClassifier

__all__ = ["DNNClassifier", "MLPClassifier"]
