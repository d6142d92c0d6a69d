"""Everything that decides a study's result, as one validated object."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator, model_validator

from diarisk.data.spec import CohortSpec
from diarisk.files import at_home
from diarisk.learners.calibration import Calibration
from diarisk.learners.search import Search
from diarisk.prepare.settings import Preparation

PLAN_VERSION = 1
HOW_TO_RUN = frozenset({"out", "overwrite", "workers", "scheduler"})
"""The settings that change no result."""

Leak = Literal[
    "outcome_in_predictors",
    "prepare_before_split",
    "resample_before_split",
    "no_recalibration",
    "split_copies",
]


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

    split: Literal["folds", "holdout", "site", "time"] | None = None
    """Unless set: by time if the plan has a `period`, by site if it has a `site`, else folds."""
    folds: int | None = Field(default=None, ge=2, le=100)
    repeats: int | None = Field(default=None, ge=1, le=100)
    test_share: float = Field(default=0.2, gt=0, lt=1)
    inner_folds: int | None = Field(default=None, ge=2, le=100)
    resamples: int = Field(default=1000, ge=100, le=100_000)

    @property
    def single(self) -> bool:
        """Whether there is one test set, and so no spread over folds."""
        return self.split in {"holdout", "time"} and (self.repeats or 1) == 1


class Extras(Section):
    """The parts of a report that cost time."""

    explanations: bool = True
    tsne: bool = True
    robustness: bool = False
    tests: tuple[PositiveInt, ...] = Field(default=(), max_length=100)
    """Numbers of people who could be tested, for the capacity table."""
    population: PositiveInt | None = None
    """Among how many people; as many as were held out, unless given."""

    @field_validator("tests", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, int) else value


class Blanking(Section):
    """Values to wipe out at random, in an experiment on sparse records."""

    columns: tuple[str, ...]
    share: float = Field(ge=0, lt=1)
    to: Literal["missing", "zero"] = "missing"


class Provenance(Section):
    """What a study ran on. It is written by the study, and compared when the plan runs again."""

    data_sha256: str
    versions: dict[str, str]


class Plan(CohortSpec):
    version: int = PLAN_VERSION
    title: str | None = None
    data: str | None = None
    out: str | None = None
    overwrite: bool = False
    workers: int | None = Field(default=None, ge=1)
    scheduler: str | None = Field(default=None, min_length=1)
    seed: int = Field(default=0, ge=0, lt=2**30)

    time: str | None = None
    """The column of times from the start of follow-up to the event or the last contact."""
    horizon: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    period: str | None = None
    """The column of dates or periods at which people were seen."""
    strata: str | None = None
    cluster: str | None = None
    subgroups: tuple[str, ...] = ()
    """Columns by which to judge the final model, beside sex, age and ethnicity."""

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

    default_recipe: bool = False
    """Whether to fit the default recipe too, on the same splits but without this plan's steps."""
    prepare_once: bool = False
    """Whether a training part's inner folds share one imputation, selection and scaling."""
    leaks: tuple[Leak, ...] = ()
    blank: Blanking | None = None
    variants: dict[str, dict[str, Any]] = Field(default_factory=dict)

    validation: Validation = Validation()
    preparation: Preparation = Preparation()
    model: dict[str, ModelSpec] = Field(default_factory=dict)
    report: Extras = Extras()
    provenance: Provenance | None = None

    @property
    def roles(self) -> dict[str, str]:
        own = {role: getattr(self, role) for role in ("time", "period", "strata", "cluster")}
        return super().roles | {role: name for role, name in own.items() if name}

    @model_validator(mode="after")
    def _leaks_apply(self) -> Self:
        if "resample_before_split" in self.leaks and not self.preparation.synthesises:
            raise ValueError('resample_before_split needs resample = "smote" or "smote_nc"')
        if "no_recalibration" in self.leaks and self.calibration != "none":
            raise ValueError('no_recalibration needs calibration = "none"')
        return self

    @field_validator("version")
    @classmethod
    def _not_newer(cls, version: int) -> int:
        if version > PLAN_VERSION:
            raise ValueError(
                f"this release reads plans up to version {PLAN_VERSION}; upgrade diarisk"
            )
        return version

    @field_validator("data", "out")
    @classmethod
    def _at_home(cls, path: str | None) -> str | None:
        return str(at_home(path)) if path and path.startswith("~") else path

    @field_validator("models", mode="before")
    @classmethod
    def _listed(cls, models: Any) -> Any:
        if isinstance(models, str):
            return tuple(name.strip() for name in models.split(",") if name.strip())
        return models

    @field_validator(
        "keep", "drop", "predictors", "include", "exclude", "subgroups", "leaks", mode="before"
    )
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str) else value
