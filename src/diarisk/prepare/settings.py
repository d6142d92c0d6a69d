"""The `[preparation]` table of a plan."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

Imputation = Literal["mean", "median", "mode", "mice"]
OutlierRule = Literal["zscore", "iqr"]
Scaling = Literal["minmax", "standard", "robust"]
Coding = Literal["one_hot", "ordinal"]
Resampling = Literal["smote", "smote_nc", "class_weights"]
EliminationModel = Literal["logistic", "forest", "xgboost"]
Direction = Literal["forward", "backward", "both"]
Method = Literal[
    "pearson", "spearman", "mutual_information", "rfe", "boruta", "mrmr", "forest", "aic", "shap"
]

DEFAULT_P_VALUE = 0.05
_CORRELATION_OPTIONS = ("keep", "threshold", "p_value", "bonferroni")
_OPTIONS: dict[str, tuple[str, ...]] = {
    "pearson": _CORRELATION_OPTIONS,
    "spearman": _CORRELATION_OPTIONS,
    "mutual_information": ("keep",),
    "rfe": ("keep", "model"),
    "boruta": (),
    "mrmr": ("keep",),
    "forest": ("keep",),
    "aic": ("direction",),
    "shap": ("keep",),
}


def _listed(value: Any) -> Any:
    """Let a list of one be written as its only item."""
    return (value,) if isinstance(value, str | dict | BaseModel) else value


class Selector(BaseModel):
    """One way to choose variables. A bare name, such as `"boruta"`, stands for its defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: Method
    keep: int | None = Field(default=None, ge=1)
    """How many variables a ranking keeps. Half of them by default."""
    threshold: float | None = Field(default=None, ge=0, lt=1)
    """The absolute correlation that a variable must exceed."""
    p_value: float | None = Field(default=None, gt=0, le=1)
    bonferroni: bool = False
    model: EliminationModel = "logistic"
    direction: Direction = "forward"

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"method": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _options_apply(self) -> Self:
        allowed = _OPTIONS[self.method]
        for option in self.model_dump(exclude_defaults=True, exclude={"method"}):
            if option not in allowed:
                takes = ", ".join(allowed) or "no settings"
                raise ValueError(f"{self.method} has no setting '{option}'; it takes {takes}")
        return self

    @property
    def significance(self) -> float | None:
        """The largest p-value kept. With no other rule to go by, correlations are tested."""
        tested = self.bonferroni or (self.threshold is None and self.keep is None)
        return self.p_value or (DEFAULT_P_VALUE if tested else None)


class Preparation(BaseModel):
    """What is done to training rows before any learner sees them. The defaults do nothing."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    max_missing: float = Field(default=1.0, ge=0, le=1)
    """Drop variables with a greater share of missing values."""
    max_missing_categories: float = Field(default=1.0, ge=0, le=1)
    """The same, for yes/no and categorical variables only."""
    outliers: Annotated[tuple[OutlierRule, ...], BeforeValidator(_listed)] = ()
    z_limit: float = Field(default=3.0, gt=0)
    iqr_factor: float = Field(default=1.5, gt=0)
    impute: Imputation | Literal["none"] = "none"
    indicators: bool = False
    """Add a yes/no column for each imputed variable that is often missing."""
    select: Annotated[tuple[Selector, ...], BeforeValidator(_listed)] = ()
    votes: int | None = Field(default=None, ge=1)
    """How many of the selectors must choose a variable. More than half by default."""
    coding: Coding | Literal["none"] = "none"
    scale: Scaling | Literal["none"] = "none"
    resample: Resampling | Literal["none"] = "none"
    neighbours: int = Field(default=5, ge=1)
    """SMOTE's k."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.votes is not None and self.votes > len(self.select):
            raise ValueError(
                f"votes is {self.votes}, but select lists {len(self.select)}; "
                "lower votes or add selectors"
            )
        if self.indicators and self.imputation is None:
            raise ValueError("indicators mark imputed values; set impute as well")
        return self

    @property
    def resamples(self) -> bool:
        """Whether class shares change, so that risks must be recalibrated on untouched rows."""
        return self.resample != "none"

    @property
    def synthesises(self) -> bool:
        return self.resample in ("smote", "smote_nc")

    @property
    def imputation(self) -> Imputation | None:
        """The imputation in force. SMOTE cannot interpolate across gaps, so it implies one."""
        if self.impute == "none":
            return "median" if self.synthesises else None
        return self.impute

    def describe(self) -> list[str]:
        """Sentences for a methods paragraph, in the order of the steps."""
        from diarisk.prepare.wording import sentences  # it imports this module

        return sentences(self)
