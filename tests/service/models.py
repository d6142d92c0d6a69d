"""The models that the service's tests serve, each made once."""

from functools import cache

from starlette.testclient import TestClient

import diarisk
from diarisk.service import Settings, create_app
from tests.synthetic import clinic_table

HOSTILE = "[x](//a.example) <b>"
"""A column's name, as a user's file might have it."""


@cache
def screening():
    return diarisk.load("screening")


@cache
def clinic(n_classes):
    """Trained with glucose in mmol/L, and with a column that the catalogue does not know."""
    return diarisk.fit(clinic_rows(n_classes), outcome="Diabetes", models=["logistic"], workers=1)


def clinic_rows(n_classes):
    table = clinic_table(n_classes=n_classes).rename(columns={"Region": HOSTILE})
    return table.assign(Glucose=(table["Glucose"] / 18.016).round(1))


def client_of(model=None, **settings):
    app = create_app(model or screening(), Settings(**settings))
    return TestClient(app, base_url="http://localhost")


def fields_named(response):
    return [problem.get("field") for problem in response.json()["detail"]]
