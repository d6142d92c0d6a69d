"""A training table together with what the user has said about its columns."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Ints
from diarisk.clinical.variables import Variable
from diarisk.data import cells
from diarisk.data.column_types import type_column
from diarisk.data.headers import find_header
from diarisk.data.recognition import suspects
from diarisk.data.spec import CohortSpec, ColumnSpec
from diarisk.data.typed import Typed, Unusable
from diarisk.errors import InputError

MAX_COLUMNS = 2_000
_OPTIONS = ("id", "site", "weight", "time")  # the other roles are set in a plan


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows still in play. `specs` and `units` are by exact header."""

    table: pd.DataFrame
    rows: Ints
    """Each row's position in the table given."""
    specs: dict[str, ColumnSpec]
    units: dict[str, str]

    @classmethod
    def of(cls, table: pd.DataFrame, spec: CohortSpec) -> Self:
        headers = [str(header) for header in table.columns]
        if len(headers) > MAX_COLUMNS:
            raise InputError(
                f"The table has {len(headers):,} columns, and the limit is {MAX_COLUMNS:,}. "
                "Save a copy with only the outcome and the candidate predictors."
            )
        if twice := [header for header, count in Counter(headers).items() if count > 1]:
            raise InputError(f"More than one column is called {twice[0]!r}. Rename or remove one.")
        if not len(table):
            raise InputError("The table has no rows. Check the file, and the sheet if it has any.")
        # The index keeps each row's place in the file, for messages.
        table = table.set_axis(headers, axis="columns")
        if spec.decimal:
            table.attrs["decimal"] = spec.decimal
        specs = {find_header(k, headers, "[columns]"): item for k, item in spec.columns.items()}
        units = {find_header(k, headers, "--unit"): item for k, item in spec.units.items()}
        return cls(table, np.arange(len(table)), specs, units)

    @property
    def headers(self) -> list[str]:
        return list(self.table.columns)

    def find(self, name: str, asked_by: str) -> str:
        return find_header(name, self.headers, asked_by)

    def find_roles(self, spec: CohortSpec) -> dict[str, str]:
        """The header of each of `spec.roles`."""
        return {
            role: self.find(name, f"--{role}" if role in _OPTIONS else role)
            for role, name in spec.roles.items()
        }

    def take(self, staying: Bools) -> Self:
        if staying.all():
            return self
        return replace(self, table=self.table[staying], rows=self.rows[staying])

    def spec(self, header: str) -> ColumnSpec:
        return self.specs.get(header) or ColumnSpec()

    def suspects(self, header: str) -> tuple[Variable, ...]:
        return suspects(header, self.spec(header))

    def labels(self, header: str) -> pd.Categorical:
        """A column's labels, after the plan's `labels` and `missing`."""
        found, spec = cells.labels(self.table[header]), self.spec(header)
        meanings = {cells.label(code): cells.label(text) for code, text in spec.labels.items()}
        meanings |= dict.fromkeys(map(cells.label, spec.missing))
        if not meanings:
            return found
        return cells.labels(pd.Series(found.map(lambda text: meanings.get(text, text), None)))

    def spellings(self, header: str, found: pd.Categorical) -> list[str]:
        """Each category of `found`, the column's labels, in the capitals of its first cell."""
        codes, first = np.unique(found.codes, return_index=True)
        written = (str(cell).strip() for cell in self.table[header].iloc[first[codes >= 0]])
        by_label = {cell.casefold(): cell for cell in written}
        return [by_label.get(text, text) for text in found.categories]

    def codes(self, header: str) -> Ints:
        """The same number for rows with the same label; -1 where there is none."""
        series = self.table[header]
        # Numbers need no spelling out, which is slow for a million identifiers.
        if series.dtype.kind in "iuf" and header not in self.specs:
            return pd.factorize(series)[0]
        return self.labels(header).codes.astype(np.int64)

    def typed_if_sound(self, header: str) -> Typed | None:
        """For a column that no one asked for, whose faults are therefore no reason to stop."""
        try:
            typed = self.typed(header)
        except InputError:
            return None
        return typed if isinstance(typed, Typed) else None

    def typed(self, header: str, people: Ints | None = None) -> Typed | Unusable:
        return type_column(self.table[header], self.spec(header), self.units.get(header), people)
