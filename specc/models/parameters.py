"""Which optional parameters a hosted model is sent.

litellm leaves out those that a listed model refuses. Behind an alias or a deployment's name, only the
server's own complaint tells.
"""

import re

from specc.models.base import Request, failure

_GEMINI_VERSION = re.compile(r"gemini-(\d+)")
_FIRST_GEMINI_WITH_FIXED_TEMPERATURE = 3  # Below their default temperature, these models may loop.
_OLD_CAP, _NEW_CAP = "max_tokens", "max_completion_tokens"


class Parameters:
    """Remembers for the rest of the run what the server has refused."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._refused: set[str] = set()
        gemini = _GEMINI_VERSION.search(model)
        if gemini and int(gemini[1]) >= _FIRST_GEMINI_WITH_FIXED_TEMPERATURE:
            self._refused.add("temperature")

    def of(self, request: Request, cap: int | None) -> dict[str, float]:
        """litellm's keyword arguments for a request whose reply may have `cap` tokens."""
        chosen = {"temperature": request.temperature, "seed": request.seed}
        if cap is not None:
            chosen[_NEW_CAP if _OLD_CAP in self._refused else _OLD_CAP] = cap
        return {name: value for name, value in chosen.items() if name not in self._refused}

    def adapt(self, sent: dict[str, float], complaint: str) -> str | None:
        """Stop sending a parameter that the complaint names. Returns what changes, if anything."""
        name = next((name for name in sent if re.search(rf"\b{name}\b", complaint, re.IGNORECASE)), None)
        if name is None:
            return None
        if name == _NEW_CAP:
            message = f"{self._model} refuses both `{_OLD_CAP}` and `{_NEW_CAP}`, so a budget cannot be kept"
            raise failure("model-request", message, "run without --max-cost and --max-tokens")
        self._refused.add(name)
        if name == _OLD_CAP:
            return f"it refuses `{_OLD_CAP}`, so `{_NEW_CAP}` is sent instead"
        return f"it refuses `{name}`, which is no longer sent"
