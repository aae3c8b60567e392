"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cure."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The cure for a misspelt word: its likeliest spelling, or all the choices if they are few."""
    choices = sorted(known)
    if close := get_close_matches(word, choices, n=1):
        return f"did you mean '{close[0]}'?"
    return f"choose from {', '.join(choices)}" if len(choices) <= 16 else "remove it"
