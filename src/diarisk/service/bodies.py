"""Request bodies as JSON. `guards.py` has already bounded their size and the wait for them."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.requests import Request

from diarisk.service.problems import MOST_PROBLEMS, Problem, Refusal

DEEPEST = 200
"""The parser's own limit on nesting."""
_BOM = "\ufeff".encode()
_PLAINER = {"model_type": "Input should be an object", "extra_forbidden": "There is no such field"}

Body = TypeVar("Body", bound=BaseModel)


async def json_bytes(request: Request) -> bytes:
    """The body of a request that says it is JSON."""
    kind = request.headers.get("content-type", "application/json").partition(";")[0]
    if not kind.strip().lower().endswith(("/json", "+json", "/json+fhir")):
        raise Refusal(415, "Send JSON, with the header Content-Type: application/json.")
    return await request.body()


def parse_json(body: bytes) -> Any:
    try:
        return from_json(body.removeprefix(_BOM), allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        if "recursion limit" in str(error):
            raise Refusal(400, f"The JSON is nested more than {DEEPEST} deep.") from None
        raise Refusal(400, f"The body is not JSON in UTF-8: {error}.") from None


def validated(kind: type[Body], data: object, status: int) -> Body:
    """Parsed JSON as `kind`, or a refusal that names each faulty field and quotes no value."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        faults = error.errors(include_input=False)[:MOST_PROBLEMS]
    problems = (Problem(f"{_PLAINER.get(f['type'], f['msg'])}.", f["loc"]) for f in faults)
    raise Refusal(status, *problems)
