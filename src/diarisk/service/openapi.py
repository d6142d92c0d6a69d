"""The OpenAPI document, made from the model's variables, and the page that shows it."""

import json
from typing import Any

from fastapi import APIRouter, Request, Response
from jinja2 import Environment, PackageLoader
from starlette.responses import HTMLResponse, JSONResponse

from diarisk import __version__
from diarisk.clinical.variables import YES_NO
from diarisk.data.column import Column, figure
from diarisk.model import RiskModel
from diarisk.service.cds import CDS, SERVICE
from diarisk.service.cds.messages import HOOK, Call, Feedback
from diarisk.service.fields import input_columns, limits
from diarisk.service.patients import ID, LONGEST_ID
from diarisk.service.problems import FHIR_JSON
from diarisk.service.settings import Settings

Json = dict[str, Any]

_TEXT, _RISK = {"type": "string"}, {"type": ["number", "null"], "minimum": 0, "maximum": 1}
_REFERENCE = "#/components/schemas/{model}"

_PATIENT = {"resourceType": "Patient", "id": "1", "gender": "female", "birthDate": "1970-05-01"}
_BMI = {
    "resourceType": "Observation",
    "status": "final",
    "subject": {"reference": "Patient/1"},
    "code": {"coding": [{"system": "http://loinc.org", "code": "39156-5"}]},
    "effectiveDateTime": "2025-01-15",
    "valueQuantity": {"value": 33, "system": "http://unitsofmeasure.org", "code": "kg/m2"},
}


def router(model: RiskModel, settings: Settings) -> APIRouter:
    routes, spec = APIRouter(), document(model, settings)
    templates = Environment(loader=PackageLoader("diarisk.service"), autoescape=True)
    example = json.dumps({"patients": [_example(model)]}, ensure_ascii=False)
    page = templates.get_template("docs.html").render(spec=spec, example=example)

    async def schema(_: Request) -> Response:
        return JSONResponse(spec)

    async def docs(_: Request) -> Response:
        return HTMLResponse(page)

    routes.add_route("/openapi.json", schema, ["GET"])
    routes.add_route("/docs", docs, ["GET"])
    return routes


def document(model: RiskModel, settings: Settings) -> Json:
    about = f"Risks of {model.card.outcome}. They support decisions, and do not diagnose."
    spec: Json = {
        "openapi": "3.1.0",
        "info": {"title": "diarisk", "version": __version__, "description": about},
        "paths": _paths(model, settings),
        "components": {"schemas": _schemas(model)},
    }
    if settings.authenticates:
        spec["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
        spec["security"] = [{"bearer": []}]
        spec["paths"]["/health"]["get"]["security"] = []
    return spec


def _paths(model: RiskModel, settings: Settings) -> Json:
    most, explained = settings.max_batch, min(settings.max_batch, settings.max_explained)
    return {
        "/v1/predict": _operation(
            f"The risks of up to {most:,} patients, in the order sent.",
            _object(predictions=_list(_named("Prediction"))),
            _request(model, most),
        ),
        "/v1/explain": _operation(
            f"The risks of up to {explained:,} patients, with what each predictor contributes.",
            _object(predictions=_list({"allOf": [_named("Prediction"), _named("Explanation")]})),
            _request(model, explained),
        ),
        "/v1/model": _operation(
            "The model's card: its outcome, population, threshold, performance and inputs.",
            _object(name=_TEXT, outcome=_TEXT, population=_TEXT),
        ),
        "/fhir/assess": _operation(
            "A RiskAssessment from one patient's FHIR R4 Bundle. Its probability is in percent.",
            _resource("RiskAssessment"),
            _resource("Bundle", entry=_list(_object())) | {"examples": [_bundle(_PATIENT, _BMI)]},
            FHIR_JSON,
        ),
        CDS: _operation("CDS Hooks discovery.", _object(services=_list({"type": "object"}))),
        SERVICE: _operation(
            "The patient-view hook: a card if a test is due; 412 if the record cannot be had.",
            _object(cards=_list(_object(summary=_TEXT, indicator=_TEXT))),
            _named("Call") | {"examples": [_call()]},
        ),
        f"{SERVICE}/feedback": _operation("What became of cards.", _object(), _named("Feedback")),
        "/health": _operation("Whether the service is up.", _object(status=_TEXT)),
    }


def _operation(
    summary: str, answer: Json, body: Json | None = None, kind: str = "application/json"
) -> Json:
    refusal = _resource("OperationOutcome") if kind == FHIR_JSON else _named("Refusal")
    responses = {
        "200": {"description": "The answer", "content": {kind: {"schema": answer}}},
        "4XX": {"description": "What to put right", "content": {kind: {"schema": refusal}}},
    }
    operation: Json = {"summary": summary, "responses": responses}
    if body is None:
        return {"get": operation}
    request = {"required": True, "content": {kind: {"schema": body}}}
    return {"post": operation | {"requestBody": request}}


def _request(model: RiskModel, most: int) -> Json:
    interval = {"type": "boolean", "description": "Add each risk's 95 % limits."}
    patients = _list(_named("Patient")) | {"minItems": 1, "maxItems": most}
    return _object(patients=patients, units=_named("Units"), interval=interval) | {
        "required": ["patients"],
        "additionalProperties": False,
        "examples": [{"patients": [_example(model)]}],
    }


def _schemas(model: RiskModel) -> Json:
    problem = _object(msg=_TEXT, field=_TEXT, loc=_list({})) | {"required": ["msg"]}
    schemas = {
        "Patient": _patient(model),
        "Units": _units(model),
        "Prediction": _prediction(model),
        "Explanation": _explanation(model),
        "Refusal": _object(detail=_list(problem)),
    }
    for message in (Call, Feedback):
        schema = message.model_json_schema(ref_template=_REFERENCE)
        schemas |= schema.pop("$defs") | {message.__name__: schema}
    return schemas


def _patient(model: RiskModel) -> Json:
    label = {"type": ["string", "integer"], "maxLength": LONGEST_ID}
    fields = {ID: label | {"description": "Your own label, which is sent back."}}
    fields |= {column.name: _field(column) for column in input_columns(model)}
    needed = [column for column in model.schema.columns if column.required and not column.derived]
    schema = _object(**fields) | {
        "required": [column.name for column in needed if not column.parts],
        "additionalProperties": False,
    }
    choices = [
        {"anyOf": [{"required": [c.name]}, {"required": [part.name for part in c.parts]}]}
        for c in needed
        if c.parts
    ]
    return schema | ({"allOf": choices} if choices else {})


def _field(column: Column) -> Json:
    if column.levels:
        answers = [*column.levels, *[False, True] * (column.levels == YES_NO), None]
        return {"enum": answers, "description": f"{column.label}: {', '.join(column.levels)}."}
    field: Json = {"type": ["number", "null"]}
    (low, high), entry = limits(column), column.entry
    span = f": {figure(low)} to {column.show(high)}" if entry else ""
    parts = " and ".join(part.name for part in column.parts)
    field["description"] = f"{column.label}{span}." + (f" Or give {parts}." if parts else "")
    if entry and len(entry.units) < 2:  # otherwise the limits depend on `units`
        field |= {"minimum": low, "maximum": high}
    return field


def _units(model: RiskModel) -> Json:
    choices = {
        column.name: {"enum": list(column.entry.symbols), "default": column.unit}
        for column in input_columns(model)
        if column.entry and column.entry.units
    }
    return _object(**choices) | {"required": [], "additionalProperties": False}


def _prediction(model: RiskModel) -> Json:
    fields: Json = {}
    for name, summed in model.card.outputs.items():
        classes = " or ".join(model.card.classes[k] for k in summed)
        meaning = f"The probability, 0 to 1, that the class is {classes}; null if there is none."
        fields[name] = _RISK | {"description": meaning}
    fields["flags"] = _TEXT | {"description": "What a reader should know, or why there is no risk."}
    required = list(fields)
    for name in model.card.outputs:
        for end in ("low", "high"):
            fields[f"{name}_{end}"] = _RISK | {"description": "With interval: a 95 % limit."}
    return _object(**fields) | {"required": required}


def _explanation(model: RiskModel) -> Json:
    share = {"type": ["number", "null"]}
    shares: Json = {}
    for suffix in (name.removeprefix("risk") for name in model.card.outputs):
        shares |= {f"{name}{suffix}": share for name in ("base_risk", *_shaps(model))}
    reason = _object(predictor=_TEXT, label=_TEXT, value=_TEXT, contribution={"type": "number"})
    return _object(**shares, summary=_TEXT, reasons=_list(reason))


def _shaps(model: RiskModel) -> list[str]:
    return [f"shap_{name}" for name in model.schema.names]


def _example(model: RiskModel) -> Json:
    """A made-up patient with every required field, and nothing of the training data."""
    needed = [column for column in model.schema.columns if column.required and not column.derived]
    return {column.name: _typical(column) for column in needed}


def _bundle(*resources: Json) -> Json:
    entries = [{"resource": resource} for resource in resources]
    return {"resourceType": "Bundle", "type": "collection", "entry": entries}


def _call() -> Json:
    known = {"patient": _PATIENT, "observations": _bundle(_BMI)}
    return {
        "hook": HOOK,
        "hookInstance": "5b0c7f0e-3d52-4c1b-9a55-0f6a3c1d2e47",
        "context": {"userId": "Practitioner/1", "patientId": "1"},
        "prefetch": known | {"conditions": None, "familyHistory": None},
    }


def _typical(column: Column) -> float | str | None:
    if column.levels:
        return column.levels[0]
    if column.entry is None:
        return None
    entry, (low, high) = column.entry, column.entry.usual_in(column.unit)
    typical = entry.convert(entry.typical, entry.unit, column.unit) if entry.typical else None
    return float(f"{typical or low + (high - low) / 3:.2g}")


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _named(name: str) -> Json:
    return {"$ref": _REFERENCE.format(model=name)}


def _resource(kind: str, **properties: Json) -> Json:
    return _object(resourceType={"const": kind}, **properties) | {"required": ["resourceType"]}
