"""The web service: a dashboard, REST, FHIR and CDS Hooks. It stores nothing about patients."""

from diarisk.service.app import create_app
from diarisk.service.settings import Settings

__all__ = ["Settings", "create_app"]
