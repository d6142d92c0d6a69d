"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from diarisk.errors import InputError


def _option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, show_default=False)


Data = Annotated[
    str | None, Argument(metavar="DATA", help="A table's file, or pima, the bundled example.")
]
Model = Annotated[
    str, Argument(metavar="MODEL", help="A model file, or screening, the bundled model.")
]
PlanFile = Annotated[Path | None, _option("FILE", "A TOML plan. Options win over it.", "--plan")]
Variant = Annotated[str | None, _option("NAME", "Run the plan's [variants.NAME].")]
Outcome = Annotated[
    str | None,
    _option(
        "COL",
        "The outcome's column, or ada:diabetes, ada:prediabetes, ada:stage or who:diabetes to "
        "derive it from labs.",
    ),
]
Event = Annotated[str | None, _option("VALUE", "The outcome's value that is the event.")]
Keep = Annotated[list[str] | None, _option("COL", "Keep a column that the audit would leave out.")]
Drop = Annotated[list[str] | None, _option("COL", "Leave a column out.")]
Id = Annotated[str | None, _option("COL", "Identifies people; pseudonymised in outputs.", "--id")]
Weight = Annotated[str | None, _option("COL", "Row weights.")]
Time = Annotated[str | None, _option("COL", "Time to the event or the last contact.")]
Horizon = Annotated[float | None, _option("T", "Predict onset within this time, in --time's unit.")]
Site = Annotated[str | None, _option("COL", "Sites. A study leaves out one at a time.")]
Unit = Annotated[list[str] | None, _option("COL=UNIT", "A column's unit, as in glucose=mmol/L.")]
Prevalence = Annotated[float | None, _option("P", "The share of cases in the target population.")]
Sheet = Annotated[str | None, _option("NAME", "The workbook's sheet.")]
Names = Annotated[str | None, _option("A,B,...", "Column names for a file with no header.")]
Decimal = Annotated[str | None, _option("MARK", "The decimal mark, where the file leaves it open.")]
Models = Annotated[str | None, _option("A,B|all", "The models to fit, by name.")]
Seed = Annotated[int | None, _option("N", "The seed of all randomness (0 unless given).")]
Workers = Annotated[
    int | None, Option(metavar="N", min=1, help="How many cores to use (all unless given).")
]
Scheduler = Annotated[str | None, _option("ADDRESS", "Run on the Dask cluster of this scheduler.")]
SaveRows = Annotated[
    bool, Option("--save-rows", help="Allow a model file that holds patients' rows (KNN, SVM).")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier study in the folder.")]


def settings_from(arguments: dict[str, Any]) -> dict[str, Any]:
    """A command's arguments as a plan's settings, without those that were not given."""
    settings = {k: v for k, v in arguments.items() if v is not None and v is not False}
    if "unit" in settings:
        settings["units"] = stated_units(settings.pop("unit"))
    if "names" in settings:
        settings["names"] = column_names(settings["names"])
    return settings


def stated_units(pairs: list[str] | None) -> dict[str, str]:
    units = {}
    for pair in pairs or ():
        column, _, unit = (part.strip() for part in pair.rpartition("="))
        if not column or not unit:
            raise InputError(f"Cannot read --unit {pair}. Write COL=UNIT, as in glucose=mmol/L.")
        units[column] = unit
    return units


def column_names(text: str | None) -> list[str]:
    return [name.strip() for name in text.split(",")] if text else []
