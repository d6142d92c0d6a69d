"""What the words of a header say of a column's part in a study, beyond the catalogue's names."""

import re

from diarisk.clinical.spelling import words

_GLYCAEMIA = re.compile(
    r"gluc(?!agon|ocortic|osamin)|a1c|\bglu\b|gl[yi]c(a?[eé]mi|ated|os|oh)|\bglyhb\b"
    r"|fructosamin|glukos|blutzucker|глюкоз|血糖|糖化"
    r"|blood sugar|\b(f[pb]g|[fr]bs|r[pb]g|ogtt|ppbs|eag|tyg|homa|quicki|2h ?pg)\d?\b"
)
_INDEX = re.compile(r"\b(tyg|homa|quicki)")
_LATER = re.compile(
    r"\b(final|follow ?up|f ?u|fup|end|endpoint|exit|last visit|outcome)\d?\b"
    r"(?! (dia|sys|stage))"
)
_DIABETES = re.compile(r"diab(?!p\b)|\b(dm|dm2|t2dm?|niddm|iddm)\b")
_NOT_OWN_DIABETES = re.compile(
    r"famil|\b(fam|fh|fhx)\b|parent|mother|father|maternal|paternal|sibling|brother|sister"
    r"|relative|degree|pedigree|gestation|pregnan|\bpre ?diab|insipidus|\b(risk|score)\b"
)
_AFTERMATH = re.compile(
    r"\b(meds?|medic\w*|drugs?|pills?|tablets?|treat\w*|therapy|rx|duration|years?|yrs|onset|since"
    r"|age|complications?|foot|education|clinic|type|control|diet)\b|pathy\b"
    r"|dauer|duracion|duracao|duree|therapie|tratamiento|tratamento|traitement|medika"
)
_TYPE_2 = re.compile(r"\btype ?(2|ii)\b")
_GLUCOSE_LOWERING = re.compile(
    r"metformin|biguanide|sul(f|ph)onylurea|gliptin|gliflozin|glitazone|thiazolidinedione|glinide"
    r"|gli(clazide|pizide|mepiride|benclamide|quidone)|glyburide|acarbose|[mr]aglutide|dulaglutide"
    r"|exenatide|\bsglt ?2|\bdpp ?(4|iv) ?i|\bglp ?1 ?(ra|agonist)|anti ?diabetic|glucose lowering"
    r"|hypoglyca?emic (agent|drug)|\binsulin (dose|units|pump|use|user|therapy|treat|inject|rx)"
    r"|\b(on|takes|taking|uses) insulin\b"
)
_TIME = re.compile(r"\b(time|years?|yrs?|months?|mos?|weeks?|days?|duration|period|length)\b")
_FOLLOWED = re.compile(r"\b(f|fu|fup|follow|followup|followed|event|observation|person|at risk)\b")
_FOLLOW_UP = re.compile(
    r"^(time|follow ?up|fu|fu ?time|fup|tte|py|pyrs?|personyears)$|^time (to|until) (?!bed|sleep)"
    r"|\bsurv(ival)? ?(time|days|months|years)|\bcensor|\blost to follow"
)
_DATE = re.compile(r"(?<!up to )\b(date|dob|datetime|timestamp)\b|(birth|visit|exam)date")
_HISTORY = re.compile(r"\b(prev|prior|past|hist|hx|base|ever)")
_DESIGN = re.compile(
    r"^(stratum|strata|psu|cluster|(survey )?cycle|sdmvstra|sdmvpsu|sddsrvyr|wt(int|mec|saf)\w+)$"
    r"|^(survey|sampl(e|ing)|design|exam|fasting) weights?$"
)
_DEATH = re.compile(r"^(death|dead|died|deceased|mortality|vital status|mortstat)$")

_THING = (
    r"(patient(en)?|paciente|pat|pt|subject|participant|person|respondent|client|proband"
    r"|record|case|chart|file|serial|row)"
)
_PERSON = re.compile(
    rf"^(id|name|mrn|({_THING}|subj|usubj|study|rand|sample) ?id|{_THING} ?(no|nr|number|name)"
    r"|patient|paciente|person|subject|participant|nom|nome|nombre|nachname|vorname|姓名|编号)$"
)
_IDENTIFIER = re.compile(
    r"\b(id|identifier|mrn|ssn|uuid|guid|seqn|eid|pid|uid|surname|(first|last|full) ?name)\b"
    r"|^((nhs|phone|telephone|mobile)( ?(no|number))?|(e ?mail|home )? ?address|e ?mail)$"
    r"|^unnamed \d+$"
)
_NUMBERED = re.compile(
    rf"^({_THING}|index|key|code|s ?no|sl no|sr no|no|nr|number)$"
    rf"|^({_THING}|study|sample|hosp(ital)?|nhs|account|encounter|member)"
    r" ?(no|nr|nbr|num|number|code|key)$"
)
_MAYBE_NUMBERED = re.compile(r"^(no|nr) (?!of\b)| (no|nr|nbr)$|(?<!ac)(?<!lip)(?<!o)id$")


def is_glycaemic(header: str) -> bool:
    """A measure of blood glucose, or an index that contains one."""
    # Also without splitting at capitals, which would break up TyG and eAG.
    return any(_GLYCAEMIA.search(_text(form)) for form in (header, header.lower()))


def is_index(header: str) -> bool:
    """An index of insulin resistance, all of which contain fasting glucose."""
    return bool(_INDEX.search(_text(header.lower())))


def is_design(header: str) -> bool:
    """A survey's weight, stratum, cluster or cycle."""
    return bool(_DESIGN.search(_text(header)))


def is_date(header: str) -> bool:
    return bool(_DATE.search(_text(header)))


def is_history(header: str) -> bool:
    """Something that had happened by the time of the examination."""
    return bool(_HISTORY.search(_text(header)))


def is_measured_later(header: str) -> bool:
    return bool(_LATER.search(_text(header)))


def mentions_own_diabetes(header: str) -> bool:
    """The person's diabetes, as opposed to a relative's, a pregnancy's or a risk score."""
    text = _text(header)
    return bool(_DIABETES.search(text)) and not _NOT_OWN_DIABETES.search(text)


def is_consequence(header: str) -> bool:
    """Something recorded only once diabetes is known: its treatment, duration or complications."""
    text = _TYPE_2.sub("", _text(header))
    aftermath = mentions_own_diabetes(header) and _AFTERMATH.search(text)
    return bool(aftermath) or is_glucose_lowering(header)


def is_glucose_lowering(text: str) -> bool:
    """A header or an answer that names such a drug."""
    return bool(_GLUCOSE_LOWERING.search(_text(text)))


def is_follow_up(header: str) -> bool:
    """How long a person was followed, or how that ended."""
    text = _text(header)
    # Nothing but these words: "alcohol days per year f" is something else.
    rest = _TIME.sub("", _FOLLOWED.sub("", text)).split()
    timed = _TIME.search(text) and _FOLLOWED.search(text) and set(rest) <= {"up", "of", "to", "in"}
    return bool(timed or _FOLLOW_UP.search(text) or _DEATH.search(text))


def is_person(header: str) -> bool:
    """An identifier of people, as opposed to one of clinics or of answers."""
    return bool(_PERSON.search(_text(header)))


def is_identifier(header: str) -> bool:
    text = _text(header)
    return bool(_PERSON.search(text) or _IDENTIFIER.search(text) or _NUMBERED.search(text))


def may_be_identifier(header: str) -> bool:
    """A header that is an identifier's only if nearly every row has a value of its own."""
    return bool(_MAYBE_NUMBERED.search(_text(header)))


def _text(header: str) -> str:
    return " ".join(words(header))
