"""From a table to a cohort: reading, typing, the outcome and the audit."""
