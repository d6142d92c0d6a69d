"""Building and validating `screening`, the bundled model. See docs/screening.md."""
