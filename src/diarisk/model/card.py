"""What a model says about itself."""

from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from diarisk.evaluate import Profile


class ModelCard(BaseModel):
    """The outcome, the population and the threshold behind a model's risks."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    outcome: str
    classes: tuple[str, ...]
    """From the mildest to the most severe. The last is the event."""
    outputs: dict[str, tuple[int, ...]]
    """For each risk column that `predict` adds, the classes whose probabilities it sums."""
    population: str
    """Whose risk this is, in words."""
    prevalence: float
    """The share of events to which the risks are calibrated."""
    n: int
    events: int
    threshold: float | None = None
    """The risk from which a patient is called positive, as chosen in training."""
    horizon: float | None = None
    """For a model of onset, the time within which it counts, in the training file's unit."""
    period: str | None = None
    """That time in words, such as "4 years"."""
    profiles: tuple[Profile, ...] = ()
    """Each predictor's mean and spread in development, against which a new cohort is compared."""
    performance: dict[str, tuple[float, float, float]] = {}
    """Held-out figures with their 95 % limits, if the model came from a study."""

    @model_validator(mode="after")
    def _outputs_are_classes(self) -> Self:
        if not {k for summed in self.outputs.values() for k in summed} <= set(
            range(len(self.classes))
        ):
            raise ValueError("an output sums a class that does not exist")
        return self

    @property
    def calibration_statement(self) -> str:
        within = f" within {self.period}" if self.period else ""
        return (
            f"Risks are calibrated to {self.population}, "
            f"where {self.prevalence:.1%} have the outcome{within}."
        )

    @property
    def decision_threshold(self) -> float:
        """The risk at which to weigh benefit and harm: the threshold, or else the prevalence."""
        return min(max(self.threshold or self.prevalence, 1e-6), 1 - 1e-6)


def usual_outputs(classes: tuple[str, ...]) -> dict[str, tuple[int, ...]]:
    if len(classes) == 2:
        return {"risk": (1,)}
    return {f"risk_{name}": (k,) for k, name in enumerate(classes)}
