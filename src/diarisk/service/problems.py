"""Refusals, and how each kind of caller is told of them. They are never logged."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.responses import JSONResponse

FHIR_JSON = "application/fhir+json"
MOST_PROBLEMS = 50
_ISSUE_TYPES = {
    401: "login",
    403: "forbidden",
    404: "not-found",
    405: "not-supported",
    408: "timeout",
    413: "too-long",
    415: "not-supported",
    500: "exception",
}


@dataclass(frozen=True)
class Problem:
    message: str
    loc: tuple[str | int, ...] = ()
    """The path to the field in the request's body."""

    @property
    def field(self) -> str:
        """Such as `patients[0].age`."""
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.loc)
        return path.removeprefix(".")


class Refusal(Exception):
    """Raise it anywhere in a request, to answer with a 4xx."""

    def __init__(
        self, status: int, *problems: Problem | str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status)
        self.status, self.headers = status, headers
        self.problems = [Problem(p) if isinstance(p, str) else p for p in problems[:MOST_PROBLEMS]]

    def response(self, path: str) -> JSONResponse:
        if path.startswith("/fhir"):
            return JSONResponse(self._outcome(), self.status, self.headers, FHIR_JSON)
        detail = [
            {"msg": p.message} | ({"field": p.field, "loc": p.loc} if p.loc else {})
            for p in self.problems
        ]
        return JSONResponse({"detail": detail}, self.status, self.headers)

    def _outcome(self) -> dict[str, object]:
        kind = {"severity": "error", "code": _ISSUE_TYPES.get(self.status, "invalid")}
        issues = [
            {**kind, "diagnostics": p.message, **({"expression": [p.field]} if p.loc else {})}
            for p in self.problems
        ]
        return {"resourceType": "OperationOutcome", "issue": issues}
