"""The switches of `to_static`, and its log."""

from __future__ import annotations

import dataclasses
import logging
import os

logger = logging.getLogger("Dynamic-to-Static")


@dataclasses.dataclass
class Settings:
    enabled: bool = True
    verbosity: int = int(os.environ.get("TRANSLATOR_VERBOSITY", "-1"))
    code_level: int = int(os.environ.get("TRANSLATOR_CODE_LEVEL", "-1"))
    to_stdout: bool = False


settings = Settings()


def report(message: str) -> None:
    """Logs something that the user has asked to see."""
    logger.warning(message)
    if settings.to_stdout:
        print(message)
