"""Made-up files, which show each view at work and the layout that it reads."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from diarisk.arrays import Floats
from diarisk.errors import InputError
from diarisk.explain.changes import Patient
from diarisk.explain.levers import levers
from diarisk.explain.wording import rounded
from diarisk.model.risk_model import RiskModel

_HBA1C = "HbA1c (%)"
_PANEL_RESULTS = {2: 7.1, 5: 5.9, 9: 5.2}
_VISITS = {1150: 5.4, 790: 5.6, 420: 5.9, 30: 6.1}
"""Days ago, and the HbA1c then."""


def example_panel(model: RiskModel, today: date) -> str:
    table = _table(model, _made_up(model))
    table.insert(0, "Patient ID", [f"Example {row + 1}" for row in table.index])
    if not _reads_hba1c(model):
        table[_HBA1C] = pd.Series(_PANEL_RESULTS)
        table["Test date"] = pd.Series(dict.fromkeys(_PANEL_RESULTS, today - timedelta(40)))
    return table.to_csv(index=False)


def example_visits(model: RiskModel, today: date) -> str:
    """Someone at raised risk, who has put on weight or the like."""
    rows = _made_up(model)
    x = rows[np.argsort(model.risks(rows)[:, model.outputs.index()])[len(rows) * 3 // 4]]
    path = next((lever.rows[::-1] for lever in levers(Patient(model.schema, x))), x[None])
    steps = np.linspace(0, len(path), len(_VISITS)).astype(int)
    table = _table(model, np.vstack([path, x])[steps])
    table.insert(0, "Date", [today - timedelta(days) for days in _VISITS])
    if not _reads_hba1c(model):
        table[_HBA1C] = list(_VISITS.values())
    return table.to_csv(index=False)


def _made_up(model: RiskModel) -> Floats:
    if model.background is None:
        raise InputError("This model holds no made-up rows from which to build an example.")
    return model.background.rows


def _reads_hba1c(model: RiskModel) -> bool:
    return any(column.variable == "hba1c" for column in model.schema.inputs)


def _table(model: RiskModel, X: Floats) -> pd.DataFrame:
    cells = {}
    for column, values in zip(model.schema.columns, X.T, strict=True):
        cells[column.name] = [
            "" if np.isnan(v) else column.show(v) if column.levels else f"{rounded(v):g}"
            for v in (values.round() if column.variable == "age" else values)
        ]
    parts = (column.name for column in model.schema.inputs if column.name not in cells)
    return pd.DataFrame(cells | dict.fromkeys(parts, ""))
