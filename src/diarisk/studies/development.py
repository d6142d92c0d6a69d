"""From a table and a plan to a risk model: the part that `fit` and `study` share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from diarisk.data.cohort import Cohort
from diarisk.data.findings import Finding
from diarisk.errors import InputError
from diarisk.explain.background import Background
from diarisk.explain.ranking import shap_ranking
from diarisk.model.card import ModelCard, usual_outputs
from diarisk.model.risk_model import DECLARED_LEAK, LEAKY, RiskModel
from diarisk.parallel.progress import Progress, no_progress, ticker
from diarisk.studies.arranged import Arranged
from diarisk.studies.background import background_of
from diarisk.studies.leaks import planned_cohort
from diarisk.studies.lineup import Lineup, line_up
from diarisk.studies.plan import Plan
from diarisk.studies.population import population_of
from diarisk.studies.recipe import FittedRecipe, Recipe
from diarisk.studies.splits import check_training_parts, with_effort
from diarisk.studies.structure import structured
from diarisk.studies.workers import fitting


@dataclass(frozen=True)
class Development:
    """An audited cohort and the plan for it, with nothing fitted yet."""

    plan: Plan
    lineup: Lineup
    arranged: Arranged

    @classmethod
    def of(cls, table: pd.DataFrame, plan: Plan) -> Self:
        line_up(plan)  # a mistake in it is refused before the audit's work
        cohort, structure = structured(planned_cohort(table, plan), table, plan)
        if plan.threshold is not None and len(cohort.classes) > 2:
            raise InputError("With three classes the likeliest is called. Remove `threshold`.")
        arranged = Arranged.of(cohort, structure)
        n_rows = len(arranged.known)
        return cls(with_effort(plan, n_rows), line_up(plan, n_rows), arranged)

    @property
    def cohort(self) -> Cohort:
        return self.arranged.cohort

    def recipe(self) -> Recipe:
        return Recipe(self.plan, self.lineup, {"shap": shap_ranking}, self.arranged.sample)

    def fit(self, progress: Progress = no_progress) -> RiskModel:
        """Fit the final model, and only what it needs, to all the rows."""
        if self.plan.leaks:
            raise InputError(LEAKY)
        check_training_parts(self.arranged, self.plan, [])
        recipe = replace(self.recipe(), lineup=self.lineup.only_final())
        tick = ticker(progress, "Fitting", len(recipe.lineup.entrants))
        with fitting(self.plan, progress) as context:
            return self.final_model(recipe.fit(self.arranged.known, context, tick))

    def final_model(self, fitted: FittedRecipe) -> RiskModel:
        """The model to save."""
        self.need_final(fitted.failures)
        model = self.risk_models(fitted, [self.lineup.final])[self.lineup.final]
        return replace(model, findings=(*self.cohort.findings, *failure_findings(fitted.failures)))

    def risk_models(self, fitted: FittedRecipe, names: Iterable[str]) -> dict[str, RiskModel]:
        models, background = {}, self._background
        leaks = tuple(f for f in self.cohort.findings if f.code == DECLARED_LEAK)
        for name in names:
            model = fitted.models[name]
            own = {"name": name, "threshold": model.threshold}
            predictor = self.arranged.for_schema(model.predictor)
            card = self._card.model_copy(update=own)
            models[name] = RiskModel(
                self.cohort.schema, predictor, card, background=background, findings=leaks
            )
        return models

    def need_final(self, failures: dict[str, str]) -> None:
        if self.lineup.final in failures:
            causes = "".join(f"\n  {name}: {cause}" for name, cause in failures.items())
            raise InputError(
                f"The final model, {self.lineup.final}, could not be fitted:{causes}\n"
                "Correct its settings, or choose other models."
            )

    @cached_property
    def _background(self) -> Background | None:
        return background_of(self.arranged, self.plan)

    @cached_property
    def _card(self) -> ModelCard:
        cohort = self.cohort
        return ModelCard(
            name=self.lineup.final,
            outcome=cohort.outcome,
            classes=cohort.classes,
            outputs=usual_outputs(cohort.classes),
            **population_of(self.arranged, self.plan, "from which the model was built"),
        )


def failure_findings(failures: dict[str, str]) -> list[Finding]:
    return [
        Finding("model_failed", (), f"{name} could not be fitted ({cause}).", "warning")
        for name, cause in failures.items()
    ]
