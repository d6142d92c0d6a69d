"""The dashboard's addresses. Patients' values travel in the bodies of POST requests alone."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, TypeVar

from anyio import Lock, to_thread
from fastapi import APIRouter
from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response

from diarisk.data.fhir import read_bundle
from diarisk.errors import InputError
from diarisk.model import RiskModel
from diarisk.service.bodies import json_bytes, parse_json
from diarisk.service.dashboard import examples, form, panel, visits
from diarisk.service.dashboard.pages import Pages
from diarisk.service.dashboard.patient import PatientView
from diarisk.service.dashboard.sliders import risk_after
from diarisk.service.dashboard.uploads import read_upload, table_bytes, without_options
from diarisk.service.problems import Refusal
from diarisk.service.settings import Settings

STATIC = Path(__file__).with_name("static")
_STATIC_TYPES = {
    "dashboard.css": "text/css",
    "dashboard.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_BEFORE_JSON = "\ufeff \t\r\n".encode()
Sent = TypeVar("Sent", bound=BaseModel)


class Typed(BaseModel):
    values: dict[str, str] = {}
    units: dict[str, str] = {}
    changes: dict[str, NonNegativeInt] = {}


class PanelOptions(BaseModel):
    capacity: NonNegativeInt | None = None
    group: panel.Group | None = None
    page: PositiveInt = 1
    format: Literal["csv", "xlsx"] = "csv"


def router(model: RiskModel, settings: Settings) -> APIRouter:
    views = _Views(model, settings, form.Form(model), Pages(model))
    posted: dict[str, Callable[[Request], Awaitable[Response] | Response]] = {
        "patient": views.patient,
        "what-if": views.what_if,
        "visits": views.follow_up,
        "visits/example": views.example(examples.example_visits),
        "panel": views.ranking,
        "panel/example": views.example(examples.example_panel),
        "panel/download": views.download,
        "model": views.model_card,
    }
    routes = APIRouter(include_in_schema=False)
    routes.add_route("/", views.page, ["GET"])
    routes.add_route("/static/dashboard/{name}", _static, ["GET"])
    for path, view in posted.items():
        routes.add_route(f"/dashboard/{path}", view, ["POST"])
    return routes


def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _STATIC_TYPES:
        raise Refusal(404, "Not Found.")
    return FileResponse(STATIC / name, media_type=_STATIC_TYPES[name])


@dataclass(frozen=True)
class _Views:
    model: RiskModel
    settings: Settings
    fields: form.Form
    pages: Pages
    _one_file: Lock = field(default_factory=Lock)

    def page(self, request: Request) -> Response:
        context = {"groups": self.fields.groups(), "BLOOD": form.BLOOD, "EXTRA": form.EXTRA}
        return self._html("page", settings=self.settings, most_visits=visits.MAX_ROWS, **context)

    def model_card(self, request: Request) -> Response:
        return self._html("model")

    def example(self, make: Callable[[RiskModel, date], str]) -> Callable[[Request], Response]:
        return lambda request: PlainTextResponse(make(self.model, date.today()))

    async def patient(self, request: Request) -> Response:
        typed = _checked(Typed, parse_json(await json_bytes(request)))
        return await to_thread.run_sync(lambda: self._html("patient", view=self._view(typed)))

    async def what_if(self, request: Request) -> Response:
        typed = _checked(Typed, parse_json(await json_bytes(request)))

        def answer() -> Response:
            view = self._view(typed)
            if view.risk is None:
                raise InputError("There is no risk to change. Complete the form first.")
            after = risk_after(view.assessment, typed.changes) if typed.changes else None
            return self._html("what_if", risk=view.risk, after=after)

        return await to_thread.run_sync(answer)

    async def follow_up(self, request: Request) -> Response:
        def answer(content: bytes) -> Response:
            if content.lstrip(_BEFORE_JSON).startswith(b"{"):
                found = read_bundle(
                    parse_json(content), date.today(), self.settings.condition_codes
                )
                history = visits.History(found.chart, found.notes)
            else:
                table = read_upload(content, visits.MAX_ROWS)
                history = visits.read_history(self.model, table, date.today())
            return self._html("follow_up", view=visits.FollowUp(self.model, history))

        return await self._with_file(request, answer)

    async def ranking(self, request: Request) -> Response:
        options = _options(request)

        def answer(content: bytes) -> Response:
            ranked = self._panel(content, options)
            page = ranked.page(options.group, options.page)
            context = {"options": options, "GROUPS": panel.GROUPS, "settings": self.settings}
            return self._html("panel", panel=ranked, page=page, **context)

        return await self._with_file(request, answer)

    async def download(self, request: Request) -> Response:
        options = _options(request)

        def answer(content: bytes) -> Response:
            result = self._panel(content, options).result(self.settings.max_explained)
            kind = _XLSX if options.format == "xlsx" else "text/csv"
            return Response(table_bytes(result, options.format), media_type=kind)

        return await self._with_file(request, answer)

    async def _with_file(self, request: Request, answer: Callable[[bytes], Response]) -> Response:
        """Files take turns in one thread, and one that is no longer awaited is passed over."""
        content = await request.body()
        async with self._one_file:
            if await request.is_disconnected():
                return Response(status_code=204)
            try:
                return await to_thread.run_sync(answer, content)
            except InputError as error:
                raise Refusal(422, without_options(str(error))) from None

    def _view(self, typed: Typed) -> PatientView:
        answers = self.fields.read(typed.values, typed.units)
        return PatientView.of(self.model, self.fields, answers, date.today())

    def _panel(self, content: bytes, options: PanelOptions) -> panel.Panel:
        table = read_upload(content, self.settings.max_batch)
        return panel.Panel.of(self.model, table, options.capacity, date.today())

    def _html(self, name: str, **context: object) -> Response:
        return HTMLResponse(self.pages.render(name, **context))


def _options(request: Request) -> PanelOptions:
    given = {name: text.strip() for name, text in request.query_params.items() if text.strip()}
    return _checked(PanelOptions, given)


def _checked(kind: type[Sent], sent: object) -> Sent:
    try:
        return kind.model_validate(sent)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if first["loc"] == ("capacity",):
            raise Refusal(422, "Give the capacity as a whole number, or leave it empty.") from None
        raise Refusal(422, f"{(*first['loc'], 'body')[0]}: {first['msg']}.") from None
