"""Which catalogue variable a numeric column is, and in what unit. A name is only a hint."""

from diarisk.arrays import Floats
from diarisk.clinical import magnitudes
from diarisk.clinical.naming import header_unit, hints, stated_unit
from diarisk.clinical.variables import CATALOGUE, Variable
from diarisk.data.spec import ColumnSpec
from diarisk.errors import InputError


def suspects(header: str, spec: ColumnSpec) -> tuple[Variable, ...]:
    """The variables that the plan or the header suggests."""
    if spec.variable is None:
        return tuple(hint.variable for hint in hints(header))
    return () if spec.variable == "none" else (CATALOGUE[spec.variable],)


def recognise(
    header: str, values: Floats, spec: ColumnSpec, unit_text: str | None
) -> tuple[Variable | None, str | None]:
    """The column's variable and unit. With no variable, the unit is only what the user calls it."""
    variables = [variable for variable in suspects(header, spec) if variable.kind == "numeric"]
    if unit_text is not None and variables:
        variable = next((each for each in variables if each.find_unit(unit_text)), variables[0])
        return variable, _borne_out(
            header, variable, values, stated_unit(header, variable, unit_text)
        )
    for variable in variables:
        if unit := header_unit(header, variable):
            return variable, _borne_out(header, variable, values, unit)
        if units := magnitudes.likely_units(variable, values):
            return variable, units[0]
    if spec.variable and variables:
        return variables[0], _borne_out(header, variables[0], values, variables[0].unit)
    return None, unit_text


def _borne_out(header: str, variable: Variable, values: Floats, unit: str | None) -> str | None:
    # An HbA1c of 5.8 mmol/mol is possible in one person, but not in most.
    credible = variable.usual_in if variable.role == "glycaemic" else variable.plausible_in
    if magnitudes.mostly_within(values, credible(unit)):
        return unit
    claim = f"Most values of {header!r} are impossible for {variable.label}"
    claim += f" in {unit}" if unit else ""
    if likely := magnitudes.likely_units(variable, values):
        raise InputError(
            f'{claim}; they look like {likely[0]}. State the unit: --unit "{header}={likely[0]}".'
        )
    raise InputError(
        f"{claim}. If it is something else, or has been rescaled, put "
        f'variable = "none" under [columns."{header}"] in a plan.'
    )
