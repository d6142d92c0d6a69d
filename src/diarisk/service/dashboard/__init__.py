"""The clinician's dashboard: one page, and the fragments of HTML that fill it."""

from diarisk.service.dashboard.routes import router

__all__ = ["router"]
