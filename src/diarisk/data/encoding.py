"""Cells to the values of X, with a flag for whatever a reader of the risk should know."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats
from diarisk.clinical import magnitudes
from diarisk.clinical.magnitudes import within
from diarisk.clinical.variables import Variable
from diarisk.data import cells, misfit
from diarisk.data.column import Column, figure
from diarisk.data.origin import is_part
from diarisk.data.quantities import with_quantities
from diarisk.errors import InputError


class Flags:
    """Remarks, collected row by row."""

    def __init__(self, rows: int) -> None:
        self._text = np.full(rows, "", dtype=object)

    def add(self, where: Bools, remark: str | np.ndarray) -> None:
        """`remark` is one text, or one for each row that `where` picks."""
        if where.any():
            before = self._text[where]
            before[before != ""] += "; "
            self._text[where] = before + remark

    def texts(self) -> tuple[str, ...]:
        return tuple(self._text.tolist())


@dataclass(frozen=True)
class Source:
    """Where a table holds a column."""

    column: Column
    header: str
    unit: str | None
    """The unit that the header or the user states."""

    def read(self, series: pd.Series, flags: Flags) -> Floats:
        raw, unread, censored = self.parse(series)
        if not is_part(series):
            self.check(raw, unread)
        lost = unread != ""
        if not self.column.levels:
            return self._read_numbers(raw, lost, censored, flags)
        codes, labels = pd.factorize(unread[lost])
        quotes = (repr(text[: misfit.LONGEST_QUOTE]) for text in labels)
        remarks = [f"{self.header}: unseen category {q}, treated as missing" for q in quotes]
        flags.add(lost, np.array(remarks, dtype=object)[codes])
        return raw

    def parse(self, series: pd.Series) -> tuple[Floats, np.ndarray, Bools]:
        """The numbers as the table has them, or the codes of its categories; the label of each
        cell that has neither, and "" elsewhere; and which cells are limits."""
        column = self.column
        if column.levels:
            found = cells.labels(series, column.levels)
            # A missing cell has position -1, which picks the entry added at the end.
            texts = [*found.categories, ""]
            codes = [column.code(text) if text else math.nan for text in texts]
            unseen = [text if code is None else "" for text, code in zip(texts, codes, strict=True)]
            raw = np.array(codes, dtype=np.float64)[found.codes]
            return raw, np.array(unseen, dtype=object)[found.codes], np.zeros(len(raw), dtype=bool)
        numbers = cells.parse_numbers(series)
        if column.entry and numbers.unreadable.any():
            numbers = with_quantities(series, numbers, column.entry, self.unit or column.unit)
        unread = np.full(len(series), "", dtype=object)
        if numbers.unreadable.any():
            found = cells.labels(series[numbers.unreadable])
            texts = ["" if text in column.missing else text for text in found.categories]
            unread[numbers.unreadable] = np.array([*texts, ""], dtype=object)[found.codes]
        return self._stated(numbers.values), unread, numbers.censored

    def check(self, raw: Floats, unread: np.ndarray) -> None:
        """Refuse a column that, taken as a whole, is in another unit or coding than is thought."""
        column, values = self.column, raw
        if column.levels:
            problem = misfit.of_categories(column, raw, unread)
        else:
            if variable := column.entry:
                values = variable.convert(raw, self.unit, column.unit)
                foreign = self._in_another_unit(variable, raw, values)
                self._refuse_another_unit(variable, raw, foreign)
            problem = misfit.of_numbers(column, values, unread, impossible_values(column, values))
        if problem:
            other = "" if column.required else " If it is something else, rename it."
            raise InputError(
                f"Column {self.header!r} {problem}, and leave a cell empty where it is not known."
                + other
            )

    def _stated(self, raw: Floats) -> Floats:
        """99 may mean "not known" in the unit of training, and be a result in another."""
        codes = self.column.missing_numbers if self.unit in (None, self.column.unit) else ()
        return np.where(np.isin(raw, codes), np.nan, raw) if codes else raw

    def read_cell(self, cell: object) -> float | None:
        """The value of a cell that needs no flag. None leaves it to `read_odd_cell`."""
        column = self.column
        if column.levels:
            text = cells.label(cell, column.levels)
            return math.nan if text is None else column.code(text)
        try:
            value, unreadable, censored = cells.number(cell)
        except InputError:
            return None
        if unreadable or censored or value in column.missing_numbers:
            return None
        if column.entry:
            value = column.entry.convert(value, self.unit, column.unit)
        return value if math.isnan(value) or in_training_range(column, value) else None

    def read_odd_cell(self, cell: object, flags: Flags) -> float:
        if isinstance(cell, int | float) and not self.column.levels and math.isfinite(cell):
            raw, plain = self._stated(np.array([cell], dtype=np.float64)), np.zeros(1, dtype=bool)
            self.check(raw, np.array([""], dtype=object))
            return self._read_numbers(raw, plain, plain, flags)[0]
        return self.read(pd.Series([cell], dtype=object, name=self.header), flags)[0]

    def _read_numbers(
        self, raw: Floats, unreadable: Bools, censored: Bools, flags: Flags
    ) -> Floats:
        column, variable = self.column, self.column.entry
        flags.add(unreadable, f"{self.header}: not a number, treated as missing")
        flags.add(censored, f"{self.header}: given as a limit, which is used as the value")
        if variable is None:
            return screen(column, raw, self.header, flags)
        values = variable.convert(raw, self.unit, column.unit)
        foreign = self._in_another_unit(variable, raw, values)
        flags.add(foreign, f"{self.header}: impossible or in another unit, treated as missing")
        return screen(column, np.where(foreign, np.nan, values), self.header, flags)

    def _in_another_unit(self, variable: Variable, raw: Floats, values: Floats) -> Bools:
        """A stated unit is believed for any possible value, an assumed one for any usual value."""
        column = self.column
        credible = variable.plausible_in if self.unit else variable.usual_in
        odd = ~within(values, credible(column.unit)) & ~in_training_range(column, values)
        return odd & magnitudes.usual_elsewhere(variable, raw, self.unit or column.unit)

    def _refuse_another_unit(self, variable: Variable, raw: Floats, foreign: Bools) -> None:
        assumed, given = self.unit or self.column.unit, magnitudes.informative(raw)
        if assumed is None or not len(given):
            return
        shown: str | None = assumed
        if 2 * np.count_nonzero(foreign) > len(given):
            rivals = magnitudes.likely_units(variable, raw[foreign])
            shown = next((unit for unit in rivals if unit != assumed), "another unit")
        elif self.unit is None and self.column.median and misfit.is_batch(given):
            median = float(np.median(given))
            shown = magnitudes.unit_by_median(variable, median, self.column.median, assumed)
        if shown != assumed:
            example = shown if shown in variable.symbols else "UNIT"
            raise InputError(
                f"The values of {self.header!r} look like {shown}, but "
                f"{'it is said to be in' if self.unit else 'the model was trained on'} {assumed}. "
                f'State the unit: --unit "{self.header}={example}". '
                f"{variable.label} can be in {' or '.join(variable.symbols)}."
            )


def screen(column: Column, values: Floats, name: str, flags: Flags) -> Floats:
    """Make impossible values missing, and flag those that training never saw the like of."""
    impossible = impossible_values(column, values)
    flags.add(impossible, f"{name}: impossible value, treated as missing")
    values = np.where(impossible, np.nan, values)
    if column.low is not None and column.high is not None:
        span = f"the training range ({figure(column.low)} to {column.show(column.high)})"
        flags.add(values < column.low, f"{name}: below {span}")
        flags.add(values > column.high, f"{name}: above {span}")
    return values


def impossible_values(column: Column, values: Floats) -> Bools:
    return ~within(values, column.plausible) & ~np.isnan(values)


def in_training_range(column: Column, values: Floats | float) -> Bools:
    if column.low is None or column.high is None:
        return np.zeros(np.shape(values), dtype=bool)
    return (values >= column.low) & (values <= column.high)  # type: ignore[return-value]


def compute(column: Column, values_of: Callable[[Column], Floats]) -> Floats:
    """A column's values from those of its parts."""
    assert column.derivation is not None
    parts: Sequence[Floats] = [_canonical(part, values_of(part)) for part in column.parts]
    return column.derivation.formula(*parts)


def _canonical(column: Column, values: Floats) -> Floats:
    assert column.entry is not None
    return column.entry.convert(values, column.unit, column.entry.unit)
