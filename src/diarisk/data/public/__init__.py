"""Public data sets: fetching them, and reading NHANES. See docs/public-data.md."""
