"""Patients' charts from FHIR R4 resources. `docs/fhir.md` says what is read, and how."""

from diarisk.data.fhir.records import PatientRecord, Records, read_bundle
from diarisk.data.fhir.resources import FhirError

__all__ = ["FhirError", "PatientRecord", "Records", "read_bundle"]
