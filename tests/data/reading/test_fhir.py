import gzip
import json

import pandas as pd
import pytest

from diarisk.data.reading import iter_tables, read_table
from diarisk.errors import InputError
from tests import fhir_samples as f

SECOND = {"reference": "Patient/p2"}
EXPORT = {
    "Condition": [f.condition("44054006", subject=SECOND)],
    "Observation": [f.bmi(31), f.observation("14646-4", 1, "mmol/L"), f.bmi(24, subject=SECOND)],
    "Patient": [f.patient(), f.patient(30, "female", id="p2")],
}
RESOURCES = [resource for resources in EXPORT.values() for resource in resources]


def lines(resources, end="\n"):
    return "".join(json.dumps(resource) + end for resource in resources)


@pytest.fixture
def export(tmp_path):
    (folder := tmp_path / "export").mkdir()
    for kind, resources in EXPORT.items():
        (folder / f"{kind}.ndjson").write_text(lines(resources))
    (folder / "manifest.json").write_text('{"transactionTime": "2024", "output": []}')
    (folder / "Device.ndjson").touch()
    return folder


def test_an_export_is_a_row_for_each_patient(export):
    table = read_table(export)
    assert table[["id", "age", "sex", "bmi", "test_due", "no_risk_because"]].values.tolist() == [
        ["p1", 55, "male", 31, "yes", ""],
        ["p2", 30, "female", 24, "no", "the patient has diabetes"],
    ]
    assert (table["hdl (mg/dL)"][0], table["hdl_date"][0]) == (38.67, f.ago(10))
    pd.testing.assert_frame_equal(next(iter_tables(export)), table)


@pytest.mark.parametrize(
    "content",
    [
        lines(RESOURCES).strip().encode(),
        lines(RESOURCES, "\r\n\r\n").encode("utf-8-sig"),
        gzip.compress(lines(RESOURCES).encode()),
        json.dumps(f.bundle(*RESOURCES)).encode(),
        json.dumps(f.bundle(*RESOURCES), indent=2).encode("utf-8-sig"),
    ],
    ids=["one file", "Windows", "gzip", "Bundle", "indented Bundle"],
)
def test_other_forms_give_the_same_table(export, tmp_path, content):
    (tmp_path / "data").write_bytes(content)
    pd.testing.assert_frame_equal(read_table(tmp_path / "data"), read_table(export))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(EXPORT["Condition"] * 2)[:-20].encode(), "Condition.ndjson, line 2 is not JSON"),
        (lines([f.condition("1", subject="p2")]).encode(), "Condition.ndjson, line 1.*subject"),
        (lines(EXPORT["Condition"]).encode("utf-16"), "no FHIR resources in UTF-8"),
    ],
    ids=["cut short", "wrong type", "UTF-16"],
)
def test_a_faulty_file_is_never_passed_over(export, content, message):
    (export / "Condition.ndjson").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(export)


def test_observations_alone_are_refused(export):
    with pytest.raises(InputError, match=r"holds no Patient resource. Name the export's folder"):
        read_table(export / "Observation.ndjson")


def test_one_file_of_an_export_is_not_taken_for_the_whole(export):
    with pytest.raises(InputError, match=r"one part of an export. Name its folder"):
        read_table(export / "Patient.ndjson")
