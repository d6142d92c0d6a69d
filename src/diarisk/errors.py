"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Bad input. The message names the file, column or row, and the remedy."""
