"""Tells plans that a setting which they were made for has changed: threads, the instruction set or guard pages."""

generation = 0  # counts the changes


def changed() -> None:
    """Has each existing plan make itself anew when it next runs."""
    global generation
    generation += 1
