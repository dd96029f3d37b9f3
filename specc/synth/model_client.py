"""Sends prompts to the configured models, within one budget for the whole run."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from specc.findings import SpeccError
from specc.models import Message, Model, ModelBudget, PromptRefused, Reply, Request, open_model
from specc.project import layout
from specc.project.settings import Settings
from specc.synth.prompt import Prompt


class ModelClient(AbstractContextManager["ModelClient"]):
    """Any thread may use it. Nothing is loaded or contacted before the first request."""

    def __init__(self, settings: Settings, progress: Callable[[str], None]) -> None:
        opened = (open_model(name, settings.api_base, progress) for name in settings.model)
        self.models = [model for model in opened if model]  # in the order in which they are tried
        self.budget = ModelBudget(
            layout.private_folder(settings) / "log", settings.max_cost, settings.max_tokens
        )
        self._failure: SpeccError | None = None

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the requests in flight."""
        for model in self.models:
            model.close()

    def ask(self, model: Model, prompt: Prompt, topic: str, temperature: float, seed: int) -> Reply:
        """Raises `OverBudget` or `SpeccError`. Once a model cannot be reached, no more is asked."""
        if self._failure:
            raise self._failure
        messages = Message("system", prompt.system), Message("user", prompt.user)
        request = Request(messages, prompt.prefill, temperature, seed, prompt.max_tokens)
        try:
            return self.budget.ask(model, request, topic)
        except PromptRefused:
            raise
        except SpeccError as error:
            self._failure = error
            raise
