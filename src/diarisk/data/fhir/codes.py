"""The codes of conditions, answers and relatives. Those of measurements are in the catalogue."""

from collections.abc import Mapping

from diarisk.clinical.variables import CATALOGUE
from diarisk.data.fhir.resources import Concept

LOINC = "http://loinc.org"
SNOMED = "http://snomed.info/sct"
UCUM = "http://unitsofmeasure.org"
ROLE = "http://terminology.hl7.org/CodeSystem/v3-RoleCode"
ICD_10 = ("http://hl7.org/fhir/sid/icd-10-cm", "http://hl7.org/fhir/sid/icd-10")

LocalCodes = Mapping[str, str]
"""A site's own condition codes, as "system|code", each with its yes/no catalogue key."""


def _by_code(**keys: str) -> dict[str, str]:
    return {code: key for key, codes in keys.items() for code in codes.split()}


MEASURES = {code: key for key, variable in CATALOGUE.items() for code in variable.loinc}

_SNOMED_CONDITIONS = _by_code(
    known_diabetes=(
        "44054006 46635009 73211009 8801005 313436004 313435000 237599002 "
        # Complications, which some records hold without the disease itself
        "368581000119106 127013003 422034002 1551000119108 1501000119109 97331000119101 "
        "90781000119102 157141000119108 60951000119105 4855003 230572002 420422005"
    ),
    gestational_diabetes="11687002 472971004",
    high_glucose_history="714628002 15777000 390951007 9414007",
    hypertension="38341003 59621000 1201005",
    high_cholesterol="13644009 55822004 267432004 267434003 398036000",
    cardiovascular_disease="53741008 414545008 22298006 399211009 230690007 49601007",
    pcos="237055002 69878008",
    pregnant="77386006 72892002",
    family_history="160303001 430679000",
)
# Beginnings of codes, without the dot. Of O24, only O24.4 is gestational.
_ICD_CONDITIONS = _by_code(
    known_diabetes="E08 E09 E10 E11 E12 E13 E14 O240 O241 O242 O243 O248",
    gestational_diabetes="O244 Z8632",
    high_glucose_history="R730",
    hypertension="I10 I11 I12 I13 I15 I1A",
    high_cholesterol="E780 E782 E784 E785",
    cardiovascular_disease="I20 I21 I22 I25 I63 I70",
    pcos="E282",
    pregnant="Z331 Z34 Z35 Z3A O09",
    family_history="Z833",
)

ANSWERS = {
    "smoking_status": _by_code(
        never="266919005",
        former="8517006",
        current="449868002 428041000124106 428071000124103 428061000124105 77176002 65568007",
    ),
    "pregnant": _by_code(yes="77386006 LA15173-0", no="60001007 LA26683-5"),
}

# Step and adoptive relatives have codes of their own, which are left out.
RELATIVES = _by_code(
    parent="PRN NPRN MTH NMTH FTH NFTH 72705000 66839005 65656005 9947008 40683002",
    sibling=(
        "SIB NSIB BRO NBRO SIS NSIS TWIN TWINBRO TWINSIS FTWIN FTWINBRO FTWINSIS ITWIN ITWINBRO "
        "ITWINSIS 70924004 27733009 375005 60614009 73678001 82101005"
    ),
    child="CHILD NCHILD SON SONC DAU DAUC 65616008 66089001 83420006 113160008",
    distant=(
        "GRPRN GRMTH GRFTH MGRPRN MGRMTH MGRFTH PGRPRN PGRMTH PGRFTH AUNT MAUNT PAUNT UNCLE MUNCLE "
        "PUNCLE COUSN MCOUSN PCOUSN HSIB HBRO HSIS"
    ),
)


def conditions_in(concept: Concept, local: LocalCodes) -> list[str]:
    """The catalogue keys of the conditions that a concept's codes name. Its text is never read."""
    keys = []
    for coding in concept.coding:
        keys.append(local.get(f"{coding.system}|{coding.code}"))
        if coding.system == SNOMED:
            keys.append(_SNOMED_CONDITIONS.get(coding.code))
        elif coding.system in ICD_10:
            code = coding.code.replace(".", "").upper()
            keys += [_ICD_CONDITIONS.get(code[:length]) for length in (3, 4, 5)]
    return list(dict.fromkeys(filter(None, keys)))
