"""Everything that decides a study's result, as one validated object."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from diarisk.data.spec import CohortSpec
from diarisk.learners.calibration import Calibration
from diarisk.learners.search import Search
from diarisk.prepare.settings import Preparation

PLAN_VERSION = 1


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ModelSpec(Section):
    """A plan's `[model.NAME]` table."""

    learner: str | None = None
    """A model name, if NAME is not one itself. A plan may so hold one learner several times."""
    label: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    members: tuple[str, ...] = ()
    tune: Search | None = None


class Validation(Section):
    """How rows are held out. What is left unset follows the number of rows."""

    split: Literal["folds", "holdout"] = "folds"
    folds: int | None = Field(default=None, ge=2, le=100)
    repeats: int | None = Field(default=None, ge=1, le=100)
    test_share: float = Field(default=0.2, gt=0, lt=1)
    inner_folds: int | None = Field(default=None, ge=2, le=100)
    resamples: int = Field(default=1000, ge=100, le=100_000)


class Extras(Section):
    """The parts of a report that cost time."""

    explanations: bool = True
    tsne: bool = True
    robustness: bool = False


class Provenance(Section):
    """What a study ran on. It is written by the study, and compared when the plan runs again."""

    data_sha256: str
    versions: dict[str, str]


class Plan(CohortSpec):
    version: int = PLAN_VERSION
    title: str | None = None
    data: str | None = None
    decimal: Literal[".", ","] | None = None
    out: str | None = None
    overwrite: bool = False
    workers: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**30)

    models: tuple[str, ...] = ()
    final: str | None = None
    save_rows: bool = False
    bagging: bool = True
    """Whether a model is the mean of its inner folds' fits, or one fit to all training rows."""
    pareto: bool = True
    """Whether a bagged hybrid's weight is chosen for accuracy and stability, or by log loss."""
    calibration: Calibration = "platt"
    sensitivity: float = Field(default=0.8, gt=0, le=1)
    threshold: float | None = Field(default=None, gt=0, lt=1)
    """A fixed risk from which to call a patient positive, in place of `sensitivity`."""

    validation: Validation = Validation()
    preparation: Preparation = Preparation()
    model: dict[str, ModelSpec] = Field(default_factory=dict)
    report: Extras = Extras()
    provenance: Provenance | None = None

    @field_validator("version")
    @classmethod
    def _not_newer(cls, version: int) -> int:
        if version > PLAN_VERSION:
            raise ValueError(
                f"this release reads plans up to version {PLAN_VERSION}; upgrade diarisk"
            )
        return version

    @field_validator("models", mode="before")
    @classmethod
    def _listed(cls, models: Any) -> Any:
        if isinstance(models, str):
            return tuple(name.strip() for name in models.split(",") if name.strip())
        return models

    @field_validator("keep", "drop", "predictors", "include", "exclude", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str) else value
