from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.data.fhir import FhirError, read_bundle
from tests import fhir_samples as f


def read(*resources, person=None, local=None):
    return read_bundle(f.bundle(person or f.patient(), *resources), date.today(), local)


def values(*resources, **options):
    known = read(*resources, **options).chart.values
    return {key: value for key, value in known.items() if key not in ("age", "sex")}


def test_no_record_means_unknown():
    assert read().chart.values == {"age": 55, "sex": "male"}


def test_the_unit_sent_decides_and_pressure_comes_from_components():
    found = values(
        f.observation("29463-7", 200, "[lb_av]"),
        f.observation("8302-2", 70, "[in_i]"),
        f.observation("2085-9", 1.0, "mmol/L"),  # the code for mass concentration
        f.observation("59261-8", 6.1, "%"),  # the code for mmol/mol
        f.observation("6690-2", 7.5, "10*3/uL"),
        f.pressure(140, 90),
    )
    expected = {"weight": 90.718, "height": 177.8, "bmi": 28.697, "hdl": 38.67, "hba1c": 6.1}
    expected |= {"wbc": 7.5, "systolic": 140, "diastolic": 90}
    assert found == pytest.approx(expected, abs=1e-3)


@given(st.permutations(range(4)))
def test_the_latest_value_is_used_in_any_order_and_cited(order):
    times = ["2020", "2024-03-01T09:00:00+01:00", "2024-03-01T08:30:00Z", "2023-12"]
    all_four = [f.bmi(20 + k, id=f"o{k}", effectiveDateTime=times[k]) for k in order]
    chart = read(*all_four).chart
    assert [reading.value for reading in chart.history("bmi")] == [20, 23, 21, 22]
    assert chart.latest["bmi"].sources == ("Observation/o2",)
    assert chart.latest["bmi"].when == date(2024, 3, 1)


@pytest.mark.parametrize(
    ("resource", "note"),
    [
        (f.hba1c(7, status="entered-in-error"), None),
        (f.hba1c(7, status="cancelled"), None),
        (f.hba1c(7, code=f.concept("4548-4", "urn:another:system")), None),
        (f.hba1c(7, focus=[{"reference": "Patient/baby"}]), None),
        (f.observation("4548-4", dataAbsentReason=f.concept("error")), None),
        (f.observation("41995-2", 0.9, "g/dL"), None),
        (f.hba1c(7, status="preliminary"), "not final"),
        (f.hba1c(48), "impossible in its unit"),
        (f.hba1c(7, days=-30), "in the future"),
        (f.hba1c(7, comparator="ad"), "comparator"),
        (f.observation("4548-4", valueQuantity={"value": 7}), "unit is missing"),
        (f.observation("4548-4", 7, "g/dL"), "not % or mmol/mol"),
        (f.observation("4548-4", valueString="see report"), "no number"),
        (f.hba1c(7, subject={"reference": "Patient/p2"}), "not this Patient"),
        (f.hba1c(7, subject={"reference": "Group/p1"}), "not this Patient"),
        (f.hba1c(7, subject={"identifier": {"system": "mrn", "value": "2"}}), "not this Patient"),
        (f.condition("Z3A.20", f.ICD, recordedDate=f.ago(301)), "taken as ended"),
        (f.condition("Z3A.20", f.ICD, abatementDateTime=f.ago(7)), None),
        (f.bmi(15, days=365 * 48), "from childhood"),
        (f.condition("44054006", verification="refuted"), None),
        (f.condition("44054006", verification="entered-in-error"), None),
        (f.condition("44054006", verification="differential"), "differential"),
        (f.condition("E23.2", f.ICD), None),  # diabetes insipidus
        (f.condition("72892002", clinical="resolved"), None),
        (f.condition("72892002", abatementDateTime="2020"), None),
        (f.observation("82810-3", days=400, valueCodeableConcept=f.concept("77386006")), None),
        (f.relative("STPMTH"), None),
        (f.relative("MTH", code="11687002"), None),
        (f.relative("MTH", status="entered-in-error"), None),
    ],
)
def test_what_is_left_out(resource, note):
    assert values(resource) == {}
    assert [note in each for each in read(resource).notes] == ([True] if note else [])


@pytest.mark.parametrize(
    ("resource", "keys"),
    [
        (f.condition("44054006"), ["known_diabetes"]),
        (f.condition("E11.65", f.ICD, clinical="remission"), ["known_diabetes"]),
        (f.condition("O24.011", f.ICD), ["known_diabetes"]),
        (f.condition("O24.410", f.ICD, clinical="resolved"), ["gestational_diabetes"]),
        (f.condition("R73.03", f.ICD), ["high_glucose_history"]),
        (f.condition("Z83.3", f.ICD), ["family_history"]),
        (f.condition("59621000"), ["hypertension"]),
        (f.condition("Z35.9", "http://hl7.org/fhir/sid/icd-10"), ["pregnant"]),
        (f.condition("Z34.90", f.ICD), ["pregnant"]),
        (f.observation("82810-3", valueCodeableConcept=f.concept("77386006")), ["pregnant"]),
        (f.relative("FTH"), ["family_history", "parental_history"]),
        (f.relative("MTH", code="430679000"), ["family_history", "parental_history"]),
        (f.condition("77386006", onsetDateTime=f.ago(300)[:4]), ["pregnant"]),
        (f.relative("SIS"), ["family_history", "sibling_history"]),
        (f.relative("GRMTH"), ["distant_family_history"]),
    ],
)
def test_history(resource, keys):
    assert values(resource) == dict.fromkeys(keys, "yes")


def test_a_site_can_add_its_own_codes():
    own = f.condition("DM2", "urn:site")
    assert values(own) == {}
    assert values(own, local={"urn:site|DM2": "known_diabetes"}) == {"known_diabetes": "yes"}


def test_an_open_pregnancy_outranks_an_older_test():
    negative = f.observation("82810-3", days=90, valueCodeableConcept=f.concept("60001007"))
    assert values(f.condition("77386006"), negative) == {"pregnant": "yes"}


def test_a_delivery_outranks_an_earlier_positive_status():
    positive = f.observation("82810-3", days=200, valueCodeableConcept=f.concept("77386006"))
    ended = f.condition("72892002", clinical="resolved", abatementDateTime=f.ago(60))
    assert values(positive, ended) == {"pregnant": "no"}


def test_a_limit_is_kept_as_one_and_hides_older_values():
    chart = read(f.hba1c(5.5, 400), f.hba1c(14, comparator=">")).chart
    assert (chart.latest["hba1c"].shown, "hba1c" in chart.values) == (">14 %", False)


def test_glucose_is_fasting_only_if_coded_so_and_a_crisis_is_kept():
    both = {"coding": [{"system": f.LOINC, "code": code} for code in ("2345-7", "1558-6")]}
    assert values(f.observation("2345-7", 1200, "mg/dL")) == {"glucose": 1200}
    assert values(f.observation("", 130, "mg/dL") | {"code": both}) == {"fasting_glucose": 130}


def test_a_former_smoker_does_not_smoke():
    former = f.observation("72166-2", valueCodeableConcept=f.concept("8517006"))
    assert values(former) == {"smoking_status": "former", "smoker": "no"}


def us_core(name, *codes):
    parts = [{"url": "ombCategory", "valueCoding": {"code": code}} for code in codes]
    url = f"http://hl7.org/fhir/us/core/StructureDefinition/us-core-{name}"
    return {"url": url, "extension": parts}


@pytest.mark.parametrize(
    ("races", "origins", "ethnicity"),
    [
        (["2028-9"], ["2186-5"], "asian"),
        (["2106-3"], ["2135-2"], "other_hispanic"),
        (["2106-3"], ["2135-2", "2148-5"], "mexican_american"),
        (["2106-3", "2054-5"], [], "other"),
        (["UNK"], [], None),
    ],
)
def test_ethnicity(races, origins, ethnicity):
    person = f.patient(extension=[us_core("race", *races), us_core("ethnicity", *origins)])
    assert values(person=person).get("ethnicity") == ethnicity


def test_sex_at_birth_comes_before_gender():
    at_birth = us_core("birthsex") | {"valueCode": "F"}
    assert read(person=f.patient(extension=[at_birth])).chart.values["sex"] == "female"
    assert "sex" not in read(person=f.patient(gender="other")).chart.values


def test_a_year_of_birth_alone_never_makes_a_child_an_adult():
    chart = read_bundle(f.bundle(f.patient(birthDate="2007")), date(2025, 12, 30)).chart
    assert chart.values["age"] == 17


@pytest.mark.parametrize(
    "reference", ["urn:uuid:0a1b", "https://ehr.example/r4/Patient/p1/_history/2", None]
)
def test_each_way_of_naming_the_patient(reference):
    data = f.bundle(f.patient(), f.bmi(31, subject={"reference": reference}))
    data["entry"][0]["fullUrl"] = "urn:uuid:0a1b"
    assert read_bundle(data, date.today()).chart.values["bmi"] == 31


@pytest.mark.parametrize(
    "subject",
    [
        {"identifier": {"system": "urn:mrn", "value": "7"}},
        {"reference": "Patient?identifier=urn:mrn%7C7"},
    ],
)
@pytest.mark.parametrize("patient_id", ["p1", None])
@pytest.mark.parametrize(("number", "expected"), [("7", {"bmi": 31}), ("8", {})])
def test_a_subject_named_by_identifier(subject, patient_id, number, expected):
    person = f.patient(id=patient_id, identifier=[{"system": "urn:mrn", "value": number}])
    assert values(f.bmi(31, subject=subject), person=person) == expected


def test_one_page_of_several_says_so():
    record = read_bundle(f.bundle(f.patient(), next_page="page2"), date.today())
    assert "one page of several" in record.notes[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f.patient(), "Bundle.resourceType: Send a FHIR R4 Bundle"),
        (f.bundle(), "one Patient, and holds 0"),
        (f.bundle(f.patient(), f.patient(id="p2")), "one Patient, and holds 2"),
        (f.bundle(f.patient(birthDate="31/12/1970")), r"entry\[0\].resource.birthDate: .* date"),
        (f.bundle(f.patient(40), f.patient(60)), "born on another day has this id"),
        (f.bundle(f.patient(birthDate="2999")), "in the future"),
        (f.bundle(f.patient(), f.bmi("secret")), r"entry\[1\].resource.valueQuantity.value"),
        (f.bundle(f.patient(), f.bmi(status=None)), "status: Field required"),
        (f.bundle(f.patient(), {"id": "1"}), "no resourceType"),
        (f.bundle(f.patient(), {"resourceType": "condition"}), "no resourceType, spelt as"),
    ],
)
def test_errors_name_the_element_and_quote_nothing(data, message):
    with pytest.raises(FhirError, match=message) as caught:
        read_bundle(data, date.today())
    assert "secret" not in str(caught.value)
    assert "1970" not in str(caught.value)
