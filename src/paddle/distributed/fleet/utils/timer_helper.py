"""What trainers ask about the timers of hybrid parallelism."""


def get_timers() -> None:
    """Raises, as no timers have been set. Trainers catch this type of error."""
    raise AssertionError("no timers have been set")


def is_timer_initialized() -> bool:
    """False, as no timers have been set."""
    return False
