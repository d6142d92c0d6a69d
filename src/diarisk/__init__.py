"""Build, validate, explain and serve type 2 diabetes risk models."""

__version__ = "0.1.0"
