import pytest

from diarisk.clinical import roles

CASES = {
    roles.is_glycaemic: (
        "FPG_final, glucose3, A1Cresult, OGTT 1h, Blutzucker, TyG index",
        "glucagon, glucocorticoids, triglycerides, gluten",
    ),
    roles.is_consequence: (
        "diabetes_duration, AgeAtDiabetesOnset, dm_meds, Metformin dose, diabetic retinopathy",
        "family history of type 2 diabetes, DiaBP_treated, gestational diabetes years, BPMEDS",
    ),
    roles.is_follow_up: (
        "follow_up_years, FU_months, TIME, time to event, person-years, censored, yr_f",
        "sitting time, years of education, time_to_bed, fruit days",
    ),
    roles.is_identifier: (
        "ID, patient_id, PatientID, MRN, Patient number, Unnamed: 0, SEQN, NHS number, Last name",
        "uric acid, lipid, thyroid, number of children, phone use minutes",
    ),
}


@pytest.mark.parametrize("says", CASES)
def test_what_a_header_says(says):
    yes, no = (text.split(", ") for text in CASES[says])
    assert [header for header in yes + no if says(header)] == yes
