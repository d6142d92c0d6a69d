"""Running the application on uvicorn."""

import copy
import gc
import os
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits
from uvicorn.supervisors import Multiprocess

from diarisk import api
from diarisk.errors import InputError
from diarisk.model.risk_model import Intake, RiskModel
from diarisk.service.app import create_app
from diarisk.service.settings import TOKENS_VARIABLE, Settings, read_settings

# How `serve` tells its worker processes what to serve.
_MODEL, _CONFIG, _HOST = "DIARISK_MODEL", "DIARISK_CONFIG", "DIARISK_HOST"
_GRACE_SECONDS = 5


def serve(model: str, config: Path | None, announce: Callable[[str], None], **options: Any) -> None:
    """Serve until interrupted. All that can be wrong with the input is found before that."""
    settings = read_settings(config, os.environ.get(TOKENS_VARIABLE, ""), **options)
    _check_certificate(settings)
    app: FastAPI | str = _ready_app(model, settings)
    if settings.workers > 1:
        os.environ.update({_MODEL: model, _CONFIG: str(config or ""), _HOST: settings.host})
        app = f"{__name__}:{worker_app.__name__}"
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    with _listener(settings) as listener, suppress(KeyboardInterrupt):
        announce(f"{'https' if settings.tls_key else 'http'}://{host}:{listener.getsockname()[1]}")
        if settings.workers > 1:
            Multiprocess(_uvicorn_config(app, settings), sockets=[listener]).run()
        else:
            uvicorn.Server(_uvicorn_config(app, settings)).run([listener])


def _uvicorn_config(app: FastAPI | str, settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=isinstance(app, str),
        workers=settings.workers,
        ssl_certfile=settings.tls_certificate,
        ssl_keyfile=settings.tls_key,
        log_config=_log_config(),
        log_level="warning",
        access_log=False,  # a caller may put anything in a URL
        server_header=False,
        proxy_headers=False,
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )


def worker_app() -> FastAPI:
    config = Path(os.environ[_CONFIG]) if os.environ[_CONFIG] else None
    settings = read_settings(config, os.environ.get(TOKENS_VARIABLE, ""), host=os.environ[_HOST])
    return _ready_app(os.environ[_MODEL], settings)


def _ready_app(name: str, settings: Settings) -> FastAPI:
    model = api.load(name)
    app = create_app(model, settings)
    _warm_up(model)
    threadpool_limits(1)  # on so few rows, BLAS's threads only compete with the requests
    gc.freeze()  # or each full collection walks every imported object, while callers wait
    return app


def _warm_up(model: RiskModel) -> None:
    """Compile the loops now, and not in the first clinician's time."""
    model.risks(np.full((1, len(model.schema.columns)), np.nan))
    if model.background is not None:
        model.explanation(Intake(model.background.rows[:1], [""], np.array([True])))


def _listener(settings: Settings) -> socket.socket:
    """Opened before the URL is announced, so that the first caller waits and is not refused."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(
            f"Cannot listen on {settings.host}, port {settings.port}: {cause}. "
            "Choose another with --port or --host."
        ) from error
    # Connections inherit it. asyncio would not set it here, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _check_certificate(settings: Settings) -> None:
    if settings.tls_certificate is None:
        return
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(settings.tls_certificate, settings.tls_key, password="")
    except OSError as error:
        raise InputError(
            f"Cannot use {settings.tls_certificate} with {settings.tls_key}: {error.strerror}. "
            "Give a certificate and its key in PEM, with no password."
        ) from error


def _log_config() -> dict[str, Any]:
    config = copy.deepcopy(uvicorn.config.LOGGING_CONFIG)
    config["loggers"]["diarisk"] = {"handlers": ["default"], "level": "INFO", "propagate": False}
    return config
