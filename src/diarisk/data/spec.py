"""What a user says about a table. These are the top-level keys of a plan file."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator, model_validator

from diarisk.clinical.variables import CATALOGUE, Kind


class _Settings(BaseModel):
    # A plan may say `event = 1`: labels are text, however they are typed.
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class ColumnSpec(_Settings):
    """What a plan fixes about one column, in place of what its name and values suggest."""

    type: Kind | None = None
    variable: str | None = None
    """A catalogue key, or "none" for a column that only shares a variable's name."""
    labels: dict[str, str] = {}
    """What codes stand for, such as `{1 = "male", 2 = "female"}`."""
    missing: tuple[str, ...] = ()
    """Codes that mean "not known", such as 999."""
    required: bool = True
    """False lets the column be absent at prediction."""

    @field_validator("variable")
    @classmethod
    def _in_catalogue(cls, key: str | None) -> str | None:
        if key not in {None, "none", *CATALOGUE}:
            raise ValueError(f"{key!r} is not in the catalogue, which has: {', '.join(CATALOGUE)}")
        return key


class Bands(_Settings):
    """An outcome cut from a numeric column, as recorded. A cut belongs to the band above it."""

    cuts: tuple[float, ...] = Field(min_length=1)
    labels: tuple[str, ...]
    """The class of each band, from the lowest values up. Bands may share a class."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if list(self.cuts) != sorted(set(self.cuts)):
            raise ValueError("cuts must rise")
        if len(self.labels) != len(self.cuts) + 1:
            raise ValueError(f"{len(self.cuts)} cuts need {len(self.cuts) + 1} labels")
        return self


class CohortSpec(_Settings):
    """How a table becomes a cohort. Columns are named as in the table, in any case."""

    outcome: str | None = None
    """A column, or ada:diabetes, ada:prediabetes, ada:stage or who:diabetes."""
    event: str | None = None
    """The outcome's value that is the event; every other value is then a non-event."""
    classes: tuple[str, ...] = ()
    """The outcome's values, from the mildest to the most severe."""
    bands: Bands | None = None
    keep: tuple[str, ...] = ()
    """Predictors that stay whatever the audit finds."""
    drop: tuple[str, ...] = ()
    predictors: tuple[str, ...] = ()
    """Only these; all columns if empty."""
    derive: bool = True
    """Whether to add BMI, waist-to-height, HOMA-IR and NLR where their parts are predictors."""
    id: str | None = None
    weight: str | None = None
    group: str | None = None
    """Rows that share this column's value (a household, say) stay together."""
    site: str | None = None
    units: dict[str, str] = {}
    prevalence: float | None = None
    """The share of cases in the population for which risks are wanted."""
    sheet: str | None = None
    names: tuple[str, ...] = ()
    """Column names for a file that has no header."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for a file whose numbers leave it open."""
    include: tuple[str, ...] = ()
    """Rules such as "age >= 18". A row stays only if it meets them all."""
    exclude: tuple[str, ...] = ()
    """A row that meets any of these rules leaves."""
    max_row_missing: float | None = Field(default=None, ge=0, lt=1)
    """A row leaves if it lacks a greater share of the candidate predictors."""
    max_class_rows: tuple[PositiveInt, ...] = ()
    """For each class, the mildest first, how many rows to draw. A smaller class stays whole."""
    columns: dict[str, ColumnSpec] = {}

    @property
    def roles(self) -> dict[str, str]:
        """By job, the columns that have another job than predicting."""
        named = {"id": self.id, "group": self.group, "site": self.site, "weight": self.weight}
        return {role: name for role, name in named.items() if name}

    @field_validator("prevalence")
    @classmethod
    def _a_share(cls, prevalence: float | None) -> float | None:
        if prevalence is not None and not 0 < prevalence < 1:
            raise ValueError("give a share between 0 and 1, such as 0.1 for 10 %")
        return prevalence
