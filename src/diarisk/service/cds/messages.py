"""What a CDS client sends. Fields that are not read are passed over, as extensions may be."""

from typing import Any, Final, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from diarisk.data.fhir.resources import Coding

HOOK: Final = "patient-view"
# A FHIR id, but not "." or "..", which would be steps in the path of a URL.
PATIENT_ID = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$"


class Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Context(Message):
    patient_id: str = Field(pattern=PATIENT_ID)


class Authorisation(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$", max_length=16_384, repr=False)


class Call(Message):
    hook: Literal["patient-view"]
    hook_instance: str
    context: Context
    fhir_server: str | None = None
    fhir_authorization: Authorisation | None = None
    prefetch: dict[str, dict[str, Any] | None] | None = None


class Accepted(Message):
    id: str


class OverrideReason(Message):
    reason: Coding = Coding()


class Outcome(Message):
    card: str
    outcome: Literal["accepted", "overridden"]
    outcome_timestamp: AwareDatetime
    accepted_suggestions: list[Accepted] = []
    override_reason: OverrideReason = OverrideReason()

    @model_validator(mode="after")
    def _names_what_was_accepted(self) -> Self:
        if self.outcome == "accepted" and not self.accepted_suggestions:
            raise ValueError("an accepted card needs acceptedSuggestions")
        return self


class Feedback(Message):
    feedback: list[Outcome] = Field(min_length=1, max_length=1000)
