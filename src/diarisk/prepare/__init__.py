"""Imputing, scaling, selecting and resampling, each learned from training rows alone."""
