"""How the service is set up. `docs/deploy.md` describes each setting."""

import ipaddress
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)

from diarisk.clinical.variables import CATALOGUE
from diarisk.errors import InputError

TOKENS_VARIABLE = "DIARISK_TOKENS"
SHORTEST_TOKEN = 16


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _base_url(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError("give a URL such as https://ehr.example.org")
    if url.username or url.query or url.fragment:
        raise ValueError("the URL must have no user name, query or fragment")
    return text.rstrip("/")


def _origin(text: str) -> str:
    if urlsplit(text).path or "*" in text:
        raise ValueError("an origin is a scheme and one host, with no path and no *")
    return text.lower()


def _encrypted(text: str) -> str:
    url = urlsplit(text)
    if url.scheme != "https" and not is_loopback(url.hostname or ""):
        raise ValueError("a server on another machine must be reached by https")
    return text


def _token(token: SecretStr) -> SecretStr:
    text = token.get_secret_value()
    if len(text) < SHORTEST_TOKEN or not text.isascii() or len(text.split()) != 1:
        raise ValueError(
            f"a token needs at least {SHORTEST_TOKEN} ASCII characters and no spaces; "
            "`openssl rand -hex 32` makes one"
        )
    return token


def _host_name(text: str) -> str:
    if not text or set(text) & set("*/ ") or text.count(":") == 1:
        raise ValueError("give one host name, with no scheme, port or *")
    return text.lower().strip("[]")


def _yes_no_key(key: str) -> str:
    if key not in CATALOGUE or CATALOGUE[key].kind != "binary":
        raise ValueError("give a yes/no variable, such as known_diabetes or hypertension")
    return key


BaseUrl = Annotated[str, AfterValidator(_base_url)]


class CdsClient(BaseModel):
    """An EHR that signs its calls."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    issuer: str
    jwks: Path
    """The file of its public keys, as a JSON Web Key Set."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: PositiveInt = 1
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    public_url: BaseUrl | None = None
    """The address at which callers reach the service. Signed calls must name it."""
    allowed_hosts: tuple[Annotated[str, AfterValidator(_host_name)], ...] = ()
    tokens: tuple[Annotated[SecretStr, AfterValidator(_token)], ...] = ()
    cds_clients: tuple[CdsClient, ...] = ()
    cors_origins: tuple[Annotated[BaseUrl, AfterValidator(_origin)], ...] = ()
    fhir_servers: tuple[Annotated[BaseUrl, AfterValidator(_encrypted)], ...] = ()
    condition_codes: dict[str, Annotated[str, AfterValidator(_yes_no_key)]] = {}
    max_body_bytes: PositiveInt = 16 * 2**20
    max_batch: PositiveInt = 10_000
    """The most patients in one request."""
    max_explained: PositiveInt = 100
    """The most patients whose risks one request may have explained."""
    upload_seconds: PositiveFloat = 30
    fetch_seconds: PositiveFloat = 10

    @property
    def authenticates(self) -> bool:
        return bool(self.tokens or self.cds_clients)

    @property
    def host_names(self) -> frozenset[str]:
        """What a request's Host header may name."""
        public = urlsplit(self.public_url or "").hostname
        own = {"localhost", "127.0.0.1", "::1", self.host.lower(), public, *self.allowed_hosts}
        return frozenset(filter(None, own - {"0.0.0.0", "::"}))

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        outside = [name for name in (self.host, *sorted(self.host_names)) if not is_loopback(name)]
        if outside and not self.authenticates:
            raise ValueError(
                f"{outside[0]!r} can be reached from other machines, so callers must authenticate. "
                f"Set {TOKENS_VARIABLE} (`openssl rand -hex 32` makes a token), or serve on "
                "127.0.0.1"
            )
        if self.cds_clients and not self.public_url:
            raise ValueError("cds_clients needs public_url, which their tokens name as audience")
        if (self.tls_certificate is None) != (self.tls_key is None):
            raise ValueError("give tls_certificate and tls_key together")
        return self


def read_settings(path: Path | None, tokens: str = "", **options: object) -> Settings:
    """A TOML file's settings, with comma-separated `tokens` and any `options` that are given."""
    values = _read_file(path) if path else {}
    values |= {name: value for name, value in options.items() if value is not None}
    if tokens.strip():
        values["tokens"] = [token.strip() for token in tokens.split(",") if token.strip()]
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            problem = f"there is no such setting. There are {', '.join(Settings.model_fields)}"
        name = ".".join(part for part in first["loc"] if isinstance(part, str))
        raise InputError(f"Setting {name}: {problem}." if name else f"{problem}.") from None
    return _beside(settings, path.parent) if path else settings


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from error


def _beside(settings: Settings, folder: Path) -> Settings:
    """Paths in a file start from that file's folder."""
    clients = tuple(CdsClient(issuer=c.issuer, jwks=folder / c.jwks) for c in settings.cds_clients)
    files = {"tls_certificate": settings.tls_certificate, "tls_key": settings.tls_key}
    paths = {name: folder / path for name, path in files.items() if path}
    return settings.model_copy(update={"cds_clients": clients, **paths})
