"""Made-up FHIR resources about one patient, `p1`."""

from datetime import date, timedelta
from itertools import count

LOINC, SNOMED = "http://loinc.org", "http://snomed.info/sct"
ICD = "http://hl7.org/fhir/sid/icd-10-cm"
ROLE = "http://terminology.hl7.org/CodeSystem/v3-RoleCode"
SUBJECT = {"reference": "Patient/p1"}
_serial = count()


def ago(days):
    return (date.today() - timedelta(days)).isoformat()


def concept(code, system=SNOMED):
    return {"coding": [{"system": system, "code": code}]}


def quantity(value, unit, **more):
    return {"value": value, "system": "http://unitsofmeasure.org", "code": unit, **more}


def resource(kind, **elements):
    given = {"resourceType": kind, "id": f"r{next(_serial)}", **elements}
    return {name: value for name, value in given.items() if value is not None}


def patient(age=55, gender="male", **more):
    usual = {"id": "p1", "gender": gender, "birthDate": ago(round(365.25 * age) + 100)}
    return resource("Patient", **usual | more)


def observation(loinc, value=None, unit=None, days=10, comparator=None, **more):
    usual = {"status": "final", "code": concept(loinc, LOINC), "subject": SUBJECT}
    usual["effectiveDateTime"] = ago(days)
    if value is not None:
        limit = {"comparator": comparator} if comparator else {}
        usual["valueQuantity"] = quantity(value, unit, **limit)
    return resource("Observation", **usual | more)


def bmi(value=31, **more):
    return observation("39156-5", value, "kg/m2", **more)


def hba1c(value, days=10, **more):
    return observation("4548-4", value, "%", days, **more)


def pressure(systolic, diastolic):
    parts = {"8480-6": systolic, "8462-4": diastolic}
    component = [
        {"code": concept(code, LOINC), "valueQuantity": quantity(value, "mm[Hg]")}
        for code, value in parts.items()
    ]
    return observation("85354-9", component=component)


def condition(code, system=SNOMED, clinical="active", verification="confirmed", **more):
    terminology = "http://terminology.hl7.org/CodeSystem/condition-"
    usual = {
        "code": concept(code, system),
        "subject": SUBJECT,
        "clinicalStatus": concept(clinical, f"{terminology}clinical"),
        "verificationStatus": concept(verification, f"{terminology}ver-status"),
    }
    return resource("Condition", **usual | more)


def relative(role, code="44054006", status="completed"):
    return resource(
        "FamilyMemberHistory",
        status=status,
        patient=SUBJECT,
        relationship=concept(role, ROLE),
        condition=[{"code": concept(code)}],
    )


def bundle(*resources, next_page=None):
    link = [{"relation": "next", "url": next_page}] if next_page else None
    entry = [{"resource": each} for each in resources] or None
    return resource("Bundle", type="searchset", entry=entry, link=link)
