"""Who may call: holders of a bearer token, and CDS clients with a signed JWT."""

import hashlib
import heapq
import hmac
import time

import jwt

from diarisk.errors import InputError
from diarisk.service.problems import Refusal
from diarisk.service.settings import CdsClient, Settings

PUBLIC_PATHS = ("/", "/health", "/docs", "/openapi.json")
PUBLIC_FOLDERS = ("/static/",)
"""Anyone may GET these, since a browser sends no token when it opens a page."""
CDS = "/cds-services"

# CDS Hooks 2.0, "Trusting CDS Clients", forbids `none` and the symmetric algorithms.
_ALGORITHMS = [f"{family}{bits}" for family in ("ES", "RS", "PS") for bits in (256, 384, 512)]
_CLOCK_SKEW, _LONGEST_LIFE = 30, 3600  # seconds


class Access:
    """Called from the event loop alone, so it needs no lock."""

    def __init__(self, settings: Settings) -> None:
        self._open = not settings.authenticates
        self._digests = [_digest(token.get_secret_value()) for token in settings.tokens]
        self._keys = {client.issuer: _public_keys(client) for client in settings.cds_clients}
        self._base = settings.public_url
        self._used: set[tuple[str, str]] = set()
        self._expiries: list[tuple[float, tuple[str, str]]] = []

    def check(self, method: str, path: str, authorization: str) -> None:
        public = path in PUBLIC_PATHS or path.startswith(PUBLIC_FOLDERS)
        if self._open or (public and method in ("GET", "HEAD")):
            return
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise _unauthorised("Send the header Authorization: Bearer TOKEN.")
        digest = _digest(token.strip())
        if any(hmac.compare_digest(digest, known) for known in self._digests):
            return
        if not (self._keys and path.startswith(CDS)):
            raise _unauthorised("The token is not valid.")
        try:
            self._verify(token.strip(), f"{self._base}{path}")
        except jwt.PyJWTError as error:
            raise _unauthorised(f"The JWT is not valid: {error}.") from None

    def _verify(self, token: str, audience: str) -> None:
        """Keys come from the configured files alone: a token's `jku` is never followed."""
        header = jwt.get_unverified_header(token)
        issuer = str(jwt.decode(token, options={"verify_signature": False}).get("iss"))
        key = self._keys.get(issuer, {}).get(header.get("kid", ""))
        if key is None or header.get("typ") != "JWT":
            raise jwt.InvalidTokenError("its iss, kid or typ is not known")
        families = ("ES",) if key.key_type == "EC" else ("RS", "PS")
        claims = jwt.decode(
            token,
            key.key,
            algorithms=[name for name in _ALGORITHMS if name.startswith(families)],
            audience=audience,
            leeway=_CLOCK_SKEW,
            options={"require": ["iss", "aud", "exp", "iat", "jti"]},
        )
        self._use_once((issuer, claims["jti"]), int(claims["exp"]) + _CLOCK_SKEW)

    def _use_once(self, nonce: tuple[str, str], expiry: int) -> None:
        now = time.time()
        while self._expiries and self._expiries[0][0] < now:
            self._used.discard(heapq.heappop(self._expiries)[1])
        if expiry > now + _LONGEST_LIFE + 2 * _CLOCK_SKEW:
            raise jwt.InvalidTokenError("it must expire within an hour")
        if nonce in self._used:
            raise jwt.InvalidTokenError("its jti has been used before")
        self._used.add(nonce)
        heapq.heappush(self._expiries, (expiry, nonce))


def _public_keys(client: CdsClient) -> dict[str, jwt.PyJWK]:
    try:
        keys = jwt.PyJWKSet.from_json(client.jwks.read_text("utf-8-sig")).keys
    except OSError as error:
        raise InputError(f"Cannot read {client.jwks}: {error.strerror}.") from error
    except (ValueError, AttributeError, jwt.PyJWTError) as error:
        raise InputError(f'{client.jwks} is not a JSON Web Key Set: {{"keys": [...]}}.') from error
    usable = {
        key.key_id: key
        for key in keys
        if key.key_id and key.key_type in ("EC", "RSA") and hasattr(key.key, "verify")
    }
    if not usable:
        raise InputError(f"{client.jwks} holds no public EC or RSA key with a kid.")
    return usable


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _unauthorised(message: str) -> Refusal:
    return Refusal(401, message, headers={"WWW-Authenticate": "Bearer"})
