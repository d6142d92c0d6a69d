"""Text that stays text in Markdown. A model's names and categories come from its user's file."""

import re

# Inline markup, and the beginnings from which GitHub's dialect makes links unasked.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#@]|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)


def escaped(text: str) -> str:
    r"""
    >>> print(escaped("[x](https://example.org)\n# <b>"))
    \[x\](https\://example.org) \# \<b\>
    """
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
