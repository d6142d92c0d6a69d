"""What the two boosting libraries have in common."""

from typing import Any, TypeVar

from diarisk.fitting import Sample
from diarisk.learners.base import Learner
from diarisk.prepare.basic import Needs

Setting = TypeVar("Setting")

# Gaps are filled and marked although both libraries accept them: a gap that training never showed
# would otherwise be scored as the lowest value (CatBoost) or as the highest (XGBoost).
BOOSTER_NEEDS = Needs(standardised=False)
MAX_ROUNDS = 2000


def by_size(sample: Sample, small: Setting, medium: Setting, large: Setting) -> Setting:
    return small if len(sample) < 3_000 else medium if len(sample) < 40_000 else large


def stride(sample: Sample) -> float:
    """By how much the learning rate grows on a huge table, so that the number of rounds does not.

    Small steps guard against noise in the leaves, which falls with the square root of the rows.
    """
    return min(max(len(sample) / 100_000, 1) ** 0.5, 2.5)


def patience(learning_rate: float) -> int:
    """Rounds without improvement before boosting stops. Slower learning needs longer."""
    return round(min(max(2.5 / learning_rate, 20), 100))


def given(learner: Learner, but: tuple[str, ...]) -> dict[str, Any]:
    """The settings to hand to the library as they are."""
    settings = learner.get_params().items()
    return {name: value for name, value in settings if value is not None and name not in but}
