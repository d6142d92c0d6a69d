"""Templates to HTML. Everything that they print is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from diarisk import __version__
from diarisk.clinical.care import CarePlan
from diarisk.clinical.criteria import TESTS, cut_offs
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.column import figure
from diarisk.explain import wording
from diarisk.explain.what_if import CAUTION
from diarisk.model import RiskModel
from diarisk.report.wording import METRICS
from diarisk.service.dashboard.figures import in_hundred


class Pages:
    def __init__(self, model: RiskModel) -> None:
        self._model = model
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.filters |= {
            "percent": wording.percent,
            "in_sentence": wording.in_sentence,
            "points": wording.points,
            "figure": figure,
            "sentence": lambda text: text[:1].upper() + text[1:],
            "words": lambda text: text.replace("_", " "),
            "thousands": "{:,}".format,
            "day": lambda day: f"{day.day} {day:%b %Y}",
            "subject": self._subject,
            "tone": _tone,
            "joined": lambda parts: wording.joined(list(parts)),
        }
        self._templates.globals |= {
            "model": model,
            "card": model.card,
            "version": __version__,
            "in_hundred": in_hundred,
            "cut_offs": cut_offs,
            "CATALOGUE": CATALOGUE,
            "CAUTION": CAUTION,
            "METRICS": METRICS,
            "TESTS": TESTS,
        }

    def render(self, name: str, **context: object) -> str:
        return self._templates.get_template(f"{name}.html").render(context)

    def _subject(self, output: str) -> str:
        """Such as "risk of undiagnosed diabetes"."""
        card, named = self._model.card, wording.subject(output)
        if named == "risk":
            named = f"risk of {card.outcome.replace('_', ' ')}"
        return f"{named} within {card.period}" if card.period else named


def _tone(plan: CarePlan) -> str:
    if plan.priority == "urgent":
        return "alarm"
    if plan.stage == "excluded":
        return "caution" if plan.priority else "plain"
    if plan.no_risk or plan.glycaemia.category == "prediabetes" or plan.chart.symptoms:
        return "caution"
    return "calm" if plan.due is False else "info"
