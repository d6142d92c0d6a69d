"""Reading from the FHIR server that a call names, if the settings name it too."""

import asyncio
import re
import ssl
from functools import cache
from typing import Any, Self
from urllib.parse import unquote, urljoin

import httpx2
from pydantic_core import from_json

from diarisk.service.problems import FHIR_JSON
from diarisk.service.settings import Settings

# A path that a server could resolve to somewhere above the configured one.
_CLIMBING = re.compile(r"\.\.|\\")


class Unobtainable(Exception):
    """Why part of a record cannot be had. It ends a sentence, and quotes nothing."""


class FhirServer:
    """One call's requests, which share its deadline and its limit on bytes.

    They go through a bare transport, which follows no redirect, uses no proxy and logs no URL.
    """

    def __init__(self, named: str | None, token: str | None, settings: Settings) -> None:
        self._named, self._configured = (named or "").rstrip("/"), settings.fhir_servers
        self._headers = {"Accept": FHIR_JSON, "Accept-Encoding": "identity"}
        self._headers |= {"Authorization": f"Bearer {token}"} if token else {}
        self._deadline = asyncio.get_running_loop().time() + settings.fetch_seconds
        self._bytes_left = settings.max_body_bytes
        self._transport: httpx2.AsyncHTTPTransport | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._transport:
            await self._transport.aclose()

    async def search(self, query: str) -> dict[str, Any]:
        return await self._get(f"{self._base}/{query.replace('|', '%7C')}")

    async def follow(self, link: str) -> dict[str, Any]:
        """The page that a `next` link names, if it is on the same server."""
        base = self._base
        try:
            url = urljoin(f"{base}/", link)
        except ValueError:
            url = ""
        inside = url.startswith((f"{base}/", f"{base}?"))
        if not inside or _CLIMBING.search(unquote(url.removeprefix(base).partition("?")[0])):
            raise Unobtainable("its next page is not on the configured server")
        return await self._get(url)

    @property
    def _base(self) -> str:
        if not self._named:
            raise Unobtainable("the call names no fhirServer")
        if self._named not in self._configured:
            raise Unobtainable("the fhirServer is not one of this service's fhir_servers")
        return self._named

    async def _get(self, url: str) -> dict[str, Any]:
        try:
            async with asyncio.timeout_at(self._deadline):
                page = from_json(await self._download(url), allow_inf_nan=False)
        except TimeoutError:
            raise Unobtainable("the FHIR server did not answer in time") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError):
            raise Unobtainable("the FHIR server could not be reached") from None
        except ValueError:
            page = None
        if not isinstance(page, dict):
            raise Unobtainable("the FHIR server did not answer with a resource in JSON")
        return page

    async def _download(self, url: str) -> bytes:
        self._transport = self._transport or httpx2.AsyncHTTPTransport(verify=_trust())
        request = httpx2.Request("GET", url, headers=self._headers)
        response = await self._transport.handle_async_request(request)
        try:
            if response.status_code != 200:
                raise Unobtainable(f"the FHIR server answered with status {response.status_code}")
            chunks = []
            async for chunk in response.aiter_raw():
                self._bytes_left -= len(chunk)
                if self._bytes_left < 0:
                    raise Unobtainable("the record is larger than max_body_bytes")
                chunks.append(chunk)
            return b"".join(chunks)
        finally:
            await response.aclose()


@cache
def _trust() -> ssl.SSLContext:
    """The system's authorities, among which a hospital puts its own."""
    return ssl.create_default_context()
