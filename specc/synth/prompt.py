"""What a model is told about one unit. It is never told a holdout or the body of a helper."""

import re
import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

from specc.emit.contract_text import ENSURES, EXAMPLES, helper_stubs, law_text, sections
from specc.emit.docstrings import escaped, quoted
from specc.emit.markdown import block
from specc.project.modules import ProjectModules
from specc.pycode.outline import render
from specc.pycode.source import identifiers
from specc.spec.model import Class, Function, Spec, Unit
from specc.spec.names import declared_modules, exports, is_async
from specc.spec.unit_code import outline_of_types
from specc.synth.imported_names import imported_stubs


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    prefill: str = ""
    """The start of the reply, for a model that continues it."""
    max_tokens: int | None = None


@dataclass(frozen=True)
class Retry:
    """The last or the present code, and its smallest failure in plain text. Either may be empty."""

    code: str
    problem: str


SYSTEM = """\
You write one Python function or class from its specification. Your code is checked against the contract on \
many generated inputs, so solve the general problem and never special-case the examples.

- Reply with one ```python block: the imports, any private helpers, and the whole function or class.
- Keep the signatures exactly. Annotate your helpers fully. Leave out docstrings, tests and explanations.
- No input or output, clock, global state, `eval`, `exec` or introspection.
- "Requires" may be assumed. Raise exactly when a condition under "Raises" holds.
- In "Ensures", `result` is the returned value and `old.NAME` is an argument as it was before the call.
- Change no argument, other than `self` and those under "Changes in place"."""

SMALL_SYSTEM = "You write short, correct Python. Reply with code only."

CRITIC_SYSTEM = "You test and review Python code against its specification. Be brief."

_SMALL_LIST_CHARS = 200
"""Characters that a small prompt gives to each list that can be cut short, such as the examples."""
_OTHER_UNITS_CHARS = 12_000
"""Characters that a full prompt gives to the contracts of units that this one may call but does not name."""
_SMALL_SOLVED_CHARS = 500
_SOLVED_CHARS = 6000
"""Characters that a small and a full prompt give to solved tasks."""
_SMALL_IMPORTED_CHARS = 1000
_IMPORTED_CHARS = 12_000
"""Characters that a small and a full prompt give to the project's own code."""
_SMALL_REVIEW_TOKENS = 120
"""Tokens for a small model's tests or review. Left alone, it goes on until its context is full."""


def prompt_for(
    spec: Spec,
    unit: Unit,
    *,
    used: Mapping[str, Spec] = MappingProxyType({}),
    small: bool = False,
    retry: Retry | None = None,
    stdlib: Collection[str] | None = None,
    similar_code: Sequence[str] = (),
    tests: Sequence[str] = (),
    modules: ProjectModules | None = None,
) -> Prompt:
    """The prompt for one unit. A retry only adds to its end, so that a model can reuse what it has read.

    `stdlib` is the standard modules that may be imported, where the project narrows them. `similar_code` is
    solved code, the most similar first. `tests` are the model's own. `modules` is the project's own code.
    """
    limit = _SMALL_LIST_CHARS if small else sys.maxsize
    contract = contract_text(unit, limit)
    laws = _fitting((text for text in map(law_text, spec.invariants) if _is_about(text, unit, spec)), limit)
    words = identifiers("\n".join([contract, *laws]))
    direct = [used[name] for name in spec.used if name in used]
    place = [each.name for each in spec.units].index(unit.name)
    own = {each.name for each in spec.units}
    borrowed = [each for other in direct for each in other.units if each.name in set(exports(other)) - own]
    available = _callable_contracts([*borrowed, *spec.units[:place]], words, small)
    later = [_summary(each) for each in spec.units[place + 1 :] if each.name in words]
    types = _types(spec, direct, words | identifiers("\n".join(available)))
    needed = words | identifiers("\n".join(types))
    stubs = imported_stubs(modules, spec, needed, everything=not small) if modules else []
    imported_limit = _SMALL_IMPORTED_CHARS if small else _IMPORTED_CHARS
    imported = _fitting((stub for stub in stubs if len(stub) <= imported_limit), imported_limit)
    solved_limit = _SMALL_SOLVED_CHARS if small else _SOLVED_CHARS
    similar = _fitting((code for code in similar_code if len(code) <= solved_limit), solved_limit)
    kind = "class" if isinstance(unit, Class) else "function"
    parts = [
        _imports(spec, stdlib, small),
        _section("The module", [] if small else [spec.description], ""),
        _section("Similar solved tasks, which you cannot call", reversed(similar)),
        _section("The project's own code, without its bodies; use it and do not repeat it", imported),
        _section("Already defined; do not repeat or import", types),
        _section("You may call these, with no import", available, ""),
        _section("Written later; you cannot call these", later, ""),
        _section("Used only by the checks; you cannot call these", helper_stubs(spec, words)),
        _section(f"Write this Python {kind}", [contract], ""),
        _section("It must obey", laws, ""),
        _section("Your own tests, which may be wrong", ["\n".join(_fitting(tests, limit))]),
    ]
    if retry:
        parts += _feedback(retry, limit)
    user = "\n\n".join(filter(None, parts))
    return Prompt(SMALL_SYSTEM, user, _prefill(unit)) if small else Prompt(SYSTEM, user)


def tests_prompt(task: Prompt, unit: Unit, small: bool) -> Prompt:
    """Asks for tests of the unit that `task` asks for."""
    ask = f"Do not write `{unit.name}` yet. Write 3 tests of its edge cases, each an `assert` on one line."
    user = f"{task.user}\n\n{ask}"
    if small:
        return Prompt(CRITIC_SYSTEM, user, f"```python\nassert {unit.name}(", _SMALL_REVIEW_TOKENS)
    return Prompt(CRITIC_SYSTEM, user)


def review_prompt(task: Prompt, code: str, small: bool) -> Prompt:
    """Asks whether `code` does what `task` asks for."""
    ask = "Review it. If it is right, reply OK. If not, name the mistake in a sentence, and write no code."
    user = "\n\n".join([task.user, _section("A solution", [code]), ask])
    return Prompt(CRITIC_SYSTEM, user, max_tokens=_SMALL_REVIEW_TOKENS if small else None)


def bare(spec: Spec) -> Spec:
    """The spec with only its types, signatures and descriptions."""

    def plain(function: Function) -> Function:
        return Function(function.name, function.signature, function.description)

    classes = (
        replace(each, methods=tuple(map(plain, each.methods)), invariants=(), examples=())
        for each in spec.classes
    )
    return replace(spec, classes=tuple(classes), functions=tuple(map(plain, spec.functions)), invariants=())


def _section(title: str, items: Iterable[str], language: str = "python") -> str:
    body = "\n\n".join(item.strip("\n") for item in items if item.strip())
    return f"{title}:\n{block(body, language)}" if body else ""


def _fitting(items: Iterable[str], limit: int) -> list[str]:
    """The first item, and those after it that still fit."""
    kept: list[str] = []
    for item in items:
        if not kept or len(item) <= limit:
            kept.append(item)
            limit -= len(item)
    return kept


def _is_about(law: str, unit: Unit, spec: Spec) -> bool:
    """A law that names no unit is about them all."""
    named = identifiers(law).intersection(each.name for each in spec.units)
    return unit.name in named or not named


def contract_text(unit: Unit, limit: int = sys.maxsize, *, without: Collection[str] = ()) -> str:
    """A unit as a model is shown it, with at most `limit` characters of postconditions and of examples."""
    lines = [unit.description.strip()]
    for title, clauses in sections(unit).items():
        if title not in without:
            shown = _fitting(clauses, limit) if title in (ENSURES, EXAMPLES) else clauses
            gap = "\n\n" if any("\n" in clause for clause in shown) else "\n"
            listed = gap.join(shown)
            if "\n" in listed:
                lines.append(f"{title}:\n{textwrap.indent(listed, '  ')}")
            else:
                lines.append(f"{title}: {listed}")
    if isinstance(unit, Class):
        lines += [contract_text(method, limit // 2, without=without) for method in unit.methods]
    return "\n".join([unit.signature.text, *(textwrap.indent(line, "  ") for line in lines if line)])


def _callable_contracts(units: Sequence[Unit], words: Collection[str], small: bool) -> list[str]:
    """The contracts of the units that the task names and, for a large model, of the nearest others."""
    named = [each for each in units if each.name in words]
    if small:
        return [
            contract_text(each, without=(ENSURES, EXAMPLES, "Complexity", "Always true")) for each in named
        ]
    others = (contract_text(each, without=[EXAMPLES]) for each in reversed(units) if each.name not in words)
    nearest = _fitting(others, _OTHER_UNITS_CHARS)
    return [*reversed(nearest), *(contract_text(each, without=[EXAMPLES]) for each in named)]


def _summary(unit: Unit) -> str:
    return f"{unit.signature.text}\n  {_first_sentence(unit)}".rstrip()


def _first_sentence(unit: Unit) -> str:
    sentence = re.split(r"(?<=[.!?])\s+(?![a-z])|\n\s*\n", unit.description.strip(), maxsplit=1)[0]
    return textwrap.shorten(sentence, 120, placeholder="...")


def _types(spec: Spec, direct: Sequence[Spec], words: set[str]) -> list[str]:
    """The statements of each `types` that the words lead to, those of the used specs first."""
    texts = []
    for each in (spec, *direct):
        outline = outline_of_types(each.types.text)
        reached = [outline.reach(name) for name in outline.bound if name in words]
        words = words.union(*(names for _, names in reached))
        imports = [found for found in outline.imports if each is spec and found.binds in words]
        texts.append(render(imports, {statement for statements, _ in reached for statement in statements}))
    return [re.sub(r"\n{3,}", "\n\n", text) for text in reversed(texts)]


def _imports(spec: Spec, stdlib: Collection[str] | None, small: bool) -> str:
    declared = declared_modules(spec) - {"__future__"}
    if is_async(spec):
        declared |= {"asyncio"}
    if stdlib is not None:
        allowed = ", ".join(sorted({*declared, *stdlib}))
        return f"You may import only: {allowed}." if allowed else "Import nothing."
    if small:
        extra = sorted(name for name in declared if name.partition(".")[0] not in sys.stdlib_module_names)
        return f"You may import {', '.join(extra)}." if extra else ""
    pure = "pure standard modules (such as math, re, itertools, collections and datetime)"
    return f"You may import only {', '.join([pure, *sorted(declared)])}."


def _feedback(retry: Retry, limit: int) -> Iterator[str]:
    problem = retry.problem if len(retry.problem) <= limit else f"{retry.problem[:limit]}..."
    yield _section("The code so far", [retry.code])
    yield _section("What is wrong", [problem], "")
    yield "Write it again, corrected." if problem else "Change it as needed to meet the specification."


def _prefill(unit: Unit) -> str:
    """Start the reply with a signature and a docstring, or a small model spends all of it on a docstring."""
    lines = ["```python", f"{unit.signature.text}:"]
    first = unit
    indent = "    "
    if isinstance(unit, Class) and unit.methods:
        first = unit.methods[0]
        indent *= 2
        lines.append(textwrap.indent(f"{first.signature.text}:", "    "))
    return "\n".join([*lines, indent + quoted(escaped(_first_sentence(first) or f"See {first.name}."))])
