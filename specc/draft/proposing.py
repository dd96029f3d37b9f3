"""What a model is asked. Each answer is a few lines of Python, which even a small model can write."""

import ast
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import TypeVar

from specc.draft.read_clauses import code_in, conditions_in, examples_in
from specc.draft.read_units import outline
from specc.draft.model import Claim, Entry, Sketch
from specc.emit.markdown import block
from specc.models import PromptTooLong
from specc.progress import Progress
from specc.spec.names import Def
from specc.synth.model_client import ModelClient
from specc.synth.prompt import Prompt

T = TypeVar("T")

MOST_MODULES = 8
_SYSTEM = "You write short, correct Python. Reply with code only, in one block."
_TRIES = 2
_SMALL_REPLY = 160
"""In tokens. A small model is slow, and does not always stop."""
_SMALL_EXAMPLES = 4
_EXAMPLES = 10

_MODULES = """\
A Python package is wanted: {request}

Split it into two to four independent modules. Write a dict from each module's name to one sentence that \
says what it does:
```python
MODULES = {{"name": "What it does."}}
```"""

_STUBS = """\
{request}

Write only the stubs of the fewest pure functions or classes that do this, with any imports and data types \
that they need. Annotate every parameter and result. Each docstring says exactly what is returned, in edge \
cases too, and what is raised. Each body is `...`."""

_SMALL_STUBS = """\
Write a Python function with type hints and a one-line docstring, like this one:
```python
def count_words(text: str) -> int:
    \"\"\"Return the number of words in text.\"\"\"
```

Task: {request}"""

_TESTS = """\
{context}

Write five or six tests of `{name}` as top-level `assert` statements with literal values: usual cases, then \
edge cases. For a call that must fail, write `with raises(ValueError): ...`. For floats, use `approx(x)`."""

_SMALL_TESTS = "{context}\n\nWrite three assert statements that test `{name}`."

_CONDITIONS = """\
{context}

Complete this function, so that it passes for every input exactly when `{name}` is right. Use only the \
parameters and `result`, and do not call `{name}` again.
```python
{header}
    # `assert` each thing that callers must ensure, if any
    # `if CONDITION: raise TheError` for each input that `{name}` must refuse, if any
    {call}
    # `assert` each thing that is always true of the result
```"""

_SMALL_CONDITIONS = "{context}\n\nWrite two assert statements that are true of the result for every input."

_INVARIANTS = """\
{context}

Write `def check(self):`, which has one `assert` for each thing that is always true of the public members of \
an instance of `{name}`."""


class Interview:
    """Each model in turn is asked until an answer can be used."""

    def __init__(self, client: ModelClient, topic: str, seed: int, voice: Progress) -> None:
        self.authors: dict[str, None] = {}
        """The models whose answers were used."""
        self._client = client
        self._topic = topic
        self._seed = seed
        self._voice = voice

    def modules(self, request: str) -> dict[str, str]:
        """The modules of a package, each with its own request."""
        question = _MODULES.format(request=request), 'MODULES = {\n    "'
        return self._ask("the modules", lambda small: question, _modules_in) or {}

    def stubs(self, request: str) -> Sketch | None:
        """Signatures and docstrings."""

        def read(body: list[ast.stmt]) -> Sketch | None:
            sketch = outline(body, request, guessed=True)
            return sketch if sketch.units else None

        def question(small: bool) -> tuple[str, str]:
            return (_SMALL_STUBS if small else _STUBS).format(request=request), "def"

        return self._ask("signatures", question, read)

    def examples(self, unit: Entry, context: Callable[[bool], str]) -> list[Claim]:
        """`context` gives what a small or a large model is told about the unit."""
        most = _EXAMPLES

        def question(small: bool) -> tuple[str, str]:
            nonlocal most
            most = _SMALL_EXAMPLES if small else _EXAMPLES
            start = f"assert {unit.name}" if isinstance(unit.node, Def) else f"it = {unit.name}"
            return (_SMALL_TESTS if small else _TESTS).format(context=context(small), name=unit.name), start

        found = self._ask(f"examples of {unit.name}", question, lambda body: examples_in(body, unit.name))
        return (found or [])[:most]

    def conditions(self, unit: Entry, context: Callable[[bool], str]) -> list[Claim]:
        """Asked once of each model, since a spec can do without them."""
        names = ", ".join(each.arg for each in unit.parameters)
        header, call = f"def check({names}):", f"result = {unit.name}({names})"

        def question(small: bool) -> tuple[str, str]:
            if isinstance(unit.node, ast.ClassDef):
                text, start = _INVARIANTS, "def check(self):\n    assert"
            else:
                text, start = _SMALL_CONDITIONS if small else _CONDITIONS, f"{header}\n    {call}\n    assert"
            return text.format(context=context(small), name=unit.name, header=header, call=call), start

        found = self._ask(f"conditions of {unit.name}", question, lambda b: conditions_in(b, unit), tries=1)
        return (found or [])[:_EXAMPLES]

    def _ask(
        self,
        about: str,
        question: Callable[[bool], tuple[str, str]],
        read: Callable[[list[ast.stmt]], T | None],
        tries: int = _TRIES,
    ) -> T | None:
        for model in self._client.models:
            text, start = question(model.small)
            prompt = Prompt(_SYSTEM, text)
            if model.small:
                prompt = Prompt(_SYSTEM, text, f"```python\n{start}", max_tokens=_SMALL_REPLY)
            for attempt in range(tries):
                self._voice.tell(f"asking {model.name} for {about}{' again' * bool(attempt)}")
                try:
                    reply = self._client.ask(model, prompt, self._topic, 0.7 * attempt, self._seed + attempt)
                except PromptTooLong:
                    self._voice.tell(f"that is too long for {model.name}")
                    break
                if answer := read(code_in(reply.text, reply.truncated)):
                    self.authors[reply.model] = None
                    return answer
        return None


def stub_context(sketch: Sketch, unit: Entry) -> Callable[[bool], str]:
    """For a unit that has no code yet. A small model is not shown the other units."""

    def context(small: bool) -> str:
        stubs = map(_stub, [unit] if small else sketch.units)
        code = "\n\n".join([*map(ast.unparse, sketch.statements), *stubs])
        return f"{sketch.description}\n{block(code, 'python')}"

    return context


def code_context(source: str, unit: Entry) -> Callable[[bool], str]:
    """For a unit of existing code. A long module gives way to the unit alone."""
    return lambda small: block(ast.unparse(unit.node) if small or len(source) > 12_000 else source, "python")


def _stub(entry: Entry) -> str:
    body = [f'"""{entry.description}"""' if entry.description else "..."]
    body += [*(f"{name}: {kind}" for name, kind in entry.attributes.items()), *map(_stub, entry.methods)]
    return f"{entry.signature}:\n" + textwrap.indent("\n".join(body), "    ")


def _modules_in(body: Iterable[ast.stmt]) -> dict[str, str]:
    found = {}
    for node in (node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Dict)):
        for pair in zip(node.keys, node.values, strict=True):
            match pair:
                case ast.Constant(str(name)), ast.Constant(str(request)) if request.strip():
                    word = re.sub("[^a-z0-9]+", "_", name.lower().removesuffix(".py")).strip("_")
                    found[word] = request
    return dict(list(found.items())[:MOST_MODULES])
