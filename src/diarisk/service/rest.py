"""The REST interface: risks and their reasons, under the names that `predict` gives its columns."""

import math
from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse

from diarisk import __version__
from diarisk.explain.explanation import Explanation
from diarisk.model import RiskModel
from diarisk.service.bodies import json_bytes, parse_json
from diarisk.service.fields import input_columns
from diarisk.service.patients import ID, Batch, PatientReader
from diarisk.service.problems import Problem, Refusal
from diarisk.service.settings import Settings

# A few patients cost less to score than to hand to a thread. More would hold up other callers.
_INLINE_BYTES = 2048

Json = dict[str, Any]


def router(model: RiskModel, settings: Settings) -> APIRouter:
    routes, reader = APIRouter(), PatientReader(model)

    def scored(body: bytes) -> Response:
        batch = reader.read(parse_json(body), settings.max_batch)
        return JSONResponse({"predictions": _predictions(model, batch)})

    def explained(body: bytes) -> Response:
        batch = reader.read(parse_json(body), min(settings.max_explained, settings.max_batch))
        return JSONResponse({"predictions": _explanations(model, batch)})

    async def predict(request: Request) -> Response:
        body = await json_bytes(request)
        return scored(body) if len(body) <= _INLINE_BYTES else await run_in_threadpool(scored, body)

    async def explain(request: Request) -> Response:
        return await run_in_threadpool(explained, await json_bytes(request))

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok", "version": __version__})

    async def card(_: Request) -> Response:
        return JSONResponse(model_card(model))

    # Plain routes, since the model's fields are checked here and not by FastAPI's signatures.
    routes.add_route("/v1/predict", predict, ["POST"])
    routes.add_route("/v1/explain", explain, ["POST"])
    routes.add_route("/v1/model", card, ["GET"])
    routes.add_route("/health", health, ["GET"])
    return routes


def model_card(model: RiskModel) -> Json:
    card = model.card
    limits = ("value", "low", "high")
    return card.model_dump(exclude={"profiles", "performance", "outputs"}) | {
        "outputs": {name: [card.classes[k] for k in ks] for name, ks in card.outputs.items()},
        "calibration": card.calibration_statement,
        "performance": {
            name: dict(zip(limits, map(_number, figures), strict=True))
            for name, figures in card.performance.items()
        },
        "predictors": model.schema.names,
        "inputs": [
            {
                "name": column.name,
                "label": column.label,
                "unit": column.unit,
                "levels": column.levels,
            }
            for column in input_columns(model)
        ],
        "exclusions": [e.reason for e in model.eligibility.exclusions] if model.eligibility else [],
    }


def _predictions(model: RiskModel, batch: Batch) -> list[Json]:
    if batch.interval and not model.has_intervals:
        raise Refusal(422, Problem("This model is not bagged, so it has none.", ("interval",)))
    rows = _rows(model.risk_columns(batch.intake, batch.interval))
    return [row if i is None else {ID: i} | row for i, row in zip(batch.ids, rows, strict=True)]


def _explanations(model: RiskModel, batch: Batch) -> list[Json]:
    predictions, explanation = _predictions(model, batch), model.explanation(batch.intake)
    return [
        predictions[row] | values | _in_words(explanation, row)
        for row, values in enumerate(_rows(explanation.columns()))
    ]


def _in_words(explanation: Explanation, row: int) -> Json:
    reasons = [
        {
            "predictor": reason.column.name,
            "label": reason.column.label,
            "value": reason.shown,
            "contribution": reason.contribution,
            "standard_error": _number(reason.error),
        }
        for reason in explanation.reasons(row)
    ]
    return {"summary": explanation.sentence(row), "reasons": reasons}


def _rows(columns: Mapping[str, Any]) -> list[Json]:
    cells = (v if name == "flags" else map(_number, v.tolist()) for name, v in columns.items())
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def _number(value: float) -> float | None:
    return value if math.isfinite(value) else None
