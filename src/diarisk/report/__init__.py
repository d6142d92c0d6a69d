"""Results as files that people read: the HTML report, its figures, and the study's folder."""
