"""Five published systems, each a plan file under `plans/` with its claims under `reported/`."""

PAPERS = {
    "hybrid": ("hybrid",),
    "stacking": ("stacking",),
    "amnn": ("amnn",),
    "hssae": ("hssae_brfss", "hssae_ehr"),
    "lifestyle": ("lifestyle",),
}
"""Each paper's plans: one for each table that it analyses."""
