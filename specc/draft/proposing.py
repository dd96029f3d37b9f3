"""Asks a model to propose signatures, examples and conditions, each as a few lines of plain Python."""

import ast
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import TypeVar

from specc.draft.model import CONDITION_KINDS, DraftClause, DraftSpec, DraftUnit, Proposed
from specc.draft.read_clauses import examples_in, proposals_in, statements_in_reply
from specc.draft.read_units import read_units
from specc.emit.markdown import block
from specc.models import PromptTooLong
from specc.progress import Progress
from specc.pycode.nodes import Def
from specc.synth.model_client import ModelClient
from specc.synth.prompt import Prompt

T = TypeVar("T")

_MAX_MODULES = 8
_SYSTEM = "You write short, correct Python. Reply with code only, in one block."
_TRIES = 2
_SMALL_REPLY_TOKENS = 160  # A small model is slow, and does not always stop.
_RETRY_TEMPERATURE = 0.7  # The first try is at 0, so a second one at 0 would only repeat it.
_MAX_CONTEXT_CHARS = 12_000  # Of a longer module, the model sees only the unit.
_MAX_SMALL_EXAMPLES = 4
_MAX_CLAUSES = 10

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
parameters and `result`, and do not call `{name}` again. `old.NAME` is an argument as it was before the call.
```python
{header}{guards}
    {call}
    # `assert` each thing that is always true of the result
```
If several calls always obey a law, such as a round trip, add a function `law_NAME` with annotated \
parameters that asserts it. It may open with `if CONDITION: return`, to leave inputs out."""

_GUARDS = """
    # `assert` each thing that callers must ensure, if any
    # `if CONDITION: raise TheError` for each input that `{name}` must refuse, if any"""

_SMALL_CONDITIONS = "{context}\n\nWrite two assert statements that are true of the result for every input."

_INVARIANTS = """\
{context}

Write `def check(self):`, which has one `assert` for each thing that is always true of the public members of \
an instance of `{name}`."""

_METHOD_CONDITIONS = """

Then complete these. Assert all that is true of `result` and of the public members of `self` after each \
call. `old.self` is the instance as it was before the call.
```python
{checkers}
```"""

_WRONG_RESULT = (
    "\n\nThe conditions so far allow a wrong result: {wrong_result}. Rule out all results of that kind."
)
_EARLIER = "\n\nThese were proposed already, and are false or not enough:\n{earlier}"


class Proposer:
    """Asks each model in turn until a reply can be used. `filtering` decides which proposals are kept."""

    def __init__(self, client: ModelClient, topic: str, seed: int, progress: Progress) -> None:
        self.authors: dict[str, None] = {}
        """The models whose answers were used."""
        self._client = client
        self._topic = topic
        self._seed = seed
        self._progress = progress
        self._earlier: dict[DraftUnit, list[str]] = {}
        """The conditions that have been proposed for each unit."""

    def modules(self, request: str) -> dict[str, str]:
        """The modules of a package, each with its own request."""
        question = _MODULES.format(request=request), 'MODULES = {\n    "'
        return self._ask("the modules", lambda small: question, _modules_in) or {}

    def stubs(self, request: str) -> DraftSpec | None:
        """Signatures and docstrings."""

        def read(body: list[ast.stmt]) -> DraftSpec | None:
            draft = read_units(body, request, guessed=True)
            return draft if draft.units else None

        def question(small: bool) -> tuple[str, str]:
            return (_SMALL_STUBS if small else _STUBS).format(request=request), "def"

        return self._ask("signatures", question, read)

    def examples(self, unit: DraftUnit, context: Callable[[bool], str]) -> list[DraftClause]:
        """`context` gives what a small or a large model is told about the unit."""
        most = _MAX_CLAUSES

        def question(small: bool) -> tuple[str, str]:
            nonlocal most
            most = _MAX_SMALL_EXAMPLES if small else _MAX_CLAUSES
            start = f"assert {unit.name}" if isinstance(unit.node, Def) else f"it = {unit.name}"
            return (_SMALL_TESTS if small else _TESTS).format(context=context(small), name=unit.name), start

        found = self._ask(f"examples of {unit.name}", question, lambda body: examples_in(body, unit.name))
        return (found or [])[:most]

    def conditions(
        self, unit: DraftUnit, context: Callable[[bool], str], wrong_result: str = ""
    ) -> list[Proposed]:
        """Asked once of each model, since a spec can do without them. `wrong_result` is one to rule out."""
        header, call = _checker(unit, unit)
        earlier = self._earlier.setdefault(unit, [])

        def question(small: bool) -> tuple[str, str]:
            told = context(small)
            if wrong_result:
                told += _WRONG_RESULT.format(wrong_result=wrong_result)
            if earlier:
                told += _EARLIER.format(earlier=block("\n".join(earlier), "python"))
            if isinstance(unit.node, ast.ClassDef):
                text = _INVARIANTS.format(context=told, name=unit.name)
                if unit.methods and not small:
                    checkers = ("\n    ".join(_checker(unit, method)) for method in unit.methods)
                    text += _METHOD_CONDITIONS.format(checkers="\n\n".join(checkers))
                return text, "def check(self):\n    assert"
            guards = "" if wrong_result else _GUARDS.format(name=unit.name)
            template = _SMALL_CONDITIONS if small else _CONDITIONS
            text = template.format(context=told, name=unit.name, header=header, guards=guards, call=call)
            return text, f"{header}\n    {call}\n    assert"

        found = self._ask(f"conditions of {unit.name}", question, lambda b: proposals_in(b, unit), tries=1)
        found = (found or [])[: _MAX_CLAUSES * len(unit.members)]
        earlier += (str(clause) for _, clause in found if clause.key in CONDITION_KINDS)
        return found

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
                prompt = Prompt(_SYSTEM, text, f"```python\n{start}", max_tokens=_SMALL_REPLY_TOKENS)
            for attempt in range(tries):
                self._progress.log(f"asking {model.name} for {about}{' again' if attempt else ''}")
                temperature = _RETRY_TEMPERATURE if attempt else 0.0
                try:
                    reply = self._client.ask(model, prompt, self._topic, temperature, self._seed + attempt)
                except PromptTooLong:
                    self._progress.log(f"that is too long for {model.name}")
                    break
                if answer := read(statements_in_reply(reply.text, reply.truncated)):
                    self.authors[reply.model] = None
                    return answer
        return None


def stub_context(draft: DraftSpec, unit: DraftUnit) -> Callable[[bool], str]:
    """For a unit that has no code yet. A small model is not shown the other units."""

    def context(small: bool) -> str:
        stubs = map(_stub, [unit] if small else draft.units)
        code = "\n\n".join([*map(ast.unparse, draft.statements), *stubs])
        return f"{draft.description}\n{block(code, 'python')}"

    return context


def code_context(source: str, unit: DraftUnit) -> Callable[[bool], str]:
    """For a unit of existing code. A small model is shown only the unit."""
    is_long = len(source) > _MAX_CONTEXT_CHARS
    return lambda small: block(ast.unparse(unit.node) if small or is_long else source, "python")


def _checker(unit: DraftUnit, member: DraftUnit) -> tuple[str, str]:
    """The first line of a function that checks one call, and the line that makes the call."""
    names = ", ".join(each.arg for each in member.parameters)
    if member is unit:
        return f"def check({names}):", f"result = {unit.name}({names})"
    is_property = any(ast.unparse(each).endswith("property") for each in member.node.decorator_list)
    call = f"self.{member.name}" if is_property else f"self.{member.name}({names})"
    return f"def check_{member.name}({f'self, {names}' if names else 'self'}):", f"result = {call}"


def _stub(member: DraftUnit) -> str:
    body = [f'"""{member.description}"""' if member.description else "..."]
    body += [*(f"{name}: {kind}" for name, kind in member.attributes.items()), *map(_stub, member.methods)]
    return f"{member.signature}:\n" + textwrap.indent("\n".join(body), "    ")


def _modules_in(body: Iterable[ast.stmt]) -> dict[str, str]:
    found = {}
    for node in (node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Dict)):
        for pair in zip(node.keys, node.values, strict=True):
            match pair:
                case ast.Constant(str(name)), ast.Constant(str(request)) if request.strip():
                    word = re.sub("[^a-z0-9]+", "_", name.lower().removesuffix(".py")).strip("_")
                    found[word] = request
    return dict(list(found.items())[:_MAX_MODULES])
