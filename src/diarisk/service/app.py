"""The application: routes inside guards."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from diarisk import __version__
from diarisk.data.fhir import FhirError
from diarisk.errors import InputError
from diarisk.model import RiskModel
from diarisk.service import cds, dashboard, fhir, openapi, rest
from diarisk.service.access import Access
from diarisk.service.guards import Gate, Perimeter
from diarisk.service.problems import Problem, Refusal
from diarisk.service.settings import Settings

STATIC = Path(__file__).with_name("static")


def create_app(model: RiskModel, settings: Settings | None = None) -> FastAPI:
    """An ASGI application that serves one model."""
    settings = settings or Settings()
    app = FastAPI(
        title="diarisk",
        version=__version__,
        openapi_url=None,  # ours describes the model, and its page needs no internet
        redirect_slashes=False,
    )
    for part in (rest, fhir, cds, openapi, dashboard):
        app.include_router(part.router(model, settings))
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (Refusal, InputError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    _guard(app, settings)
    return app


def _guard(app: FastAPI, settings: Settings) -> None:
    """The last to be added is the first to see a request. A preflight carries no token."""
    app.add_middleware(Gate, settings=settings, access=Access(settings))
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=("GET", "POST"),
            allow_headers=("Authorization", "Content-Type"),
        )
    app.add_middleware(Perimeter, settings=settings)


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        case Refusal():
            refusal = error
        case HTTPException():
            refusal = Refusal(error.status_code, f"{error.detail}.", headers=error.headers)
        case FhirError():
            refusal = Refusal(400, Problem(error.problem, (error.where,)))
        case _:
            refusal = Refusal(422, str(error))
    return refusal.response(request.scope["path"])
