import pytest

from diarisk.clinical.naming import hints


@pytest.mark.parametrize(
    ("header", "key", "unit"),
    [
        ("Fasting glucose, mmol/L", "fasting_glucose", "mmol/L"),
        ("Glucose (fasting) [mg/dl]", "fasting_glucose", "mg/dL"),
        ("Fasting plasma glucose (FPG), mmol/L", "fasting_glucose", "mmol/L"),
        ("blood_glucose_level", "glucose", None),
        ("HBA1C_LEVEL", "hba1c", None),
        ("HbA1c %", "hba1c", "%"),
        ("hba1c_mmol_mol", "hba1c", "mmol/mol"),
        ("Body mass index (BMI)", "bmi", None),
        ("BMI (kg/m²)", "bmi", "kg/m²"),
        ("heightCm", "height", "cm"),
        ("Height (in)", "height", "in"),
        ("Age in years", "age", "years"),
        ("Serum insulin (μIU/mL)", "insulin", "µU/mL"),
        ("Neutrophils (%)", "neutrophils_percent", "%"),
        ("WBC (10^9/L)", "wbc", "10⁹/L"),
        ("Smoker (yes/no)", "smoker", None),
        ("LBXGLU", "fasting_glucose", None),
    ],
)
def test_headers_as_people_write_them(header, key, unit):
    assert (hints(header)[0].variable.key, hints(header)[0].unit) == (key, unit)


@pytest.mark.parametrize(
    "header", ["Glucose (year 5)", "FPG_final", "Chol/HDL ratio", "Birth weight", "Patient", ""]
)
def test_a_different_quantity_is_not_taken_for_its_namesake(header):
    assert hints(header) == ()
