"""The contract through which everything is fitted: the rows, and the means to split and run."""

from diarisk.fitting.context import FitContext, InlineExecutor
from diarisk.fitting.sample import Layout, Sample
from diarisk.fitting.splitter import Split, Splitter

__all__ = ["FitContext", "InlineExecutor", "Layout", "Sample", "Split", "Splitter"]
