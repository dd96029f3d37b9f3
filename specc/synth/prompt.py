"""What a model is told about one unit. It is never told a holdout or the body of a helper."""

import re
import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

from specc.emit.contracts import ENSURES, EXAMPLES, helper_stubs, law_text, sections
from specc.emit.docstrings import escaped, quoted
from specc.emit.markdown import block
from specc.emit.units import outline_of_types
from specc.pycode.outline import render
from specc.pycode.scopes import identifiers
from specc.spec.model import Class, Function, Spec, Unit
from specc.spec.names import declared_modules, exports, is_async


@dataclass(frozen=True)
class Prompt:
    """One request to a model."""

    system: str
    user: str
    prefill: str = ""
    """The start of the reply, for a model that continues it."""
    longest: int | None = None
    """The most tokens that the reply may have."""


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

SMALL_ROOM = 200
"""Characters that a small prompt gives to each list that can be cut short, such as the examples."""
SPARE_ROOM = 12_000
"""Characters that a full prompt gives to the contracts of units that this one may call but does not name."""
WORKED_ROOM = {True: 500, False: 6000}
"""Characters that a small and a full prompt give to solved tasks."""
SMALL_REMARK = 120
"""Tokens for a small model's tests or review. Left alone, it goes on until its context is full."""


def prompt_for(
    spec: Spec,
    unit: Unit,
    *,
    used: Mapping[str, Spec] = MappingProxyType({}),
    small: bool = False,
    retry: Retry | None = None,
    stdlib: Collection[str] | None = None,
    worked: Sequence[str] = (),
    tests: Sequence[str] = (),
) -> Prompt:
    """The prompt for one unit. A retry only adds to its end, so that a model can reuse what it has read.

    `stdlib` is the standard modules that may be imported, where the project narrows them. `worked` is
    solved code, the most similar first. `tests` are the model's own.
    """
    room = SMALL_ROOM if small else sys.maxsize
    contract = _contract(unit, room)
    laws = _within((text for text in map(law_text, spec.invariants) if _about(text, unit, spec)), room)
    words = identifiers("\n".join([contract, *laws]))
    direct = [used[name] for name in spec.used if name in used]
    place = [each.name for each in spec.units].index(unit.name)
    own = {each.name for each in spec.units}
    borrowed = [each for other in direct for each in other.units if each.name in set(exports(other)) - own]
    callable_ = _callable([*borrowed, *spec.units[:place]], words, small)
    later = [_summary(each) for each in spec.units[place + 1 :] if each.name in words]
    types = _types(spec, direct, words | identifiers("\n".join(callable_)))
    similar = _within((code for code in worked if len(code) <= WORKED_ROOM[small]), WORKED_ROOM[small])
    kind = "class" if isinstance(unit, Class) else "function"
    parts = [
        _imports(spec, stdlib, small),
        _part("The module", [] if small else [spec.description], ""),
        _part("Similar solved tasks, which you cannot call", reversed(similar)),
        _part("Already defined; do not repeat or import", types),
        _part("You may call these, with no import", callable_, ""),
        _part("Written later; you cannot call these", later, ""),
        _part("Used only by the checks; you cannot call these", helper_stubs(spec, words)),
        _part(f"Write this Python {kind}", [contract], ""),
        _part("It must obey", laws, ""),
        _part("Your own tests, which may be wrong", ["\n".join(_within(tests, room))]),
        *(_feedback(retry, room) if retry else ()),
    ]
    user = "\n\n".join(filter(None, parts))
    return Prompt(SMALL_SYSTEM, user, _prefill(unit)) if small else Prompt(SYSTEM, user)


def tests_prompt(task: Prompt, unit: Unit, small: bool) -> Prompt:
    """Asks for tests of the unit that `task` asks for."""
    wish = f"Do not write `{unit.name}` yet. Write 3 tests of its edge cases, each an `assert` on one line."
    prefill, longest = (f"```python\nassert {unit.name}(", SMALL_REMARK) if small else ("", None)
    return Prompt(CRITIC_SYSTEM, f"{task.user}\n\n{wish}", prefill, longest)


def review_prompt(task: Prompt, code: str, small: bool) -> Prompt:
    """Asks whether `code` does what `task` asks for."""
    wish = "Review it. If it is right, reply OK. If not, name the mistake in a sentence, and write no code."
    user = "\n\n".join([task.user, _part("A solution", [code]), wish])
    return Prompt(CRITIC_SYSTEM, user, longest=SMALL_REMARK if small else None)


def bare(spec: Spec) -> Spec:
    """The spec with only its types, signatures and descriptions."""

    def plain(function: Function) -> Function:
        return Function(function.name, function.signature, function.description)

    classes = (
        replace(each, methods=tuple(map(plain, each.methods)), invariants=(), examples=())
        for each in spec.classes
    )
    return replace(spec, classes=tuple(classes), functions=tuple(map(plain, spec.functions)), invariants=())


def _part(title: str, items: Iterable[str], language: str = "python") -> str:
    body = "\n\n".join(item.strip("\n") for item in items if item.strip())
    return body and f"{title}:\n{block(body, language)}"


def _within(items: Iterable[str], room: int) -> list[str]:
    """The first item, and those after it that still fit."""
    kept: list[str] = []
    for item in items:
        if not kept or len(item) <= room:
            kept.append(item)
            room -= len(item)
    return kept


def _about(law: str, unit: Unit, spec: Spec) -> bool:
    """A law that names no unit is about them all."""
    named = identifiers(law).intersection(each.name for each in spec.units)
    return unit.name in named or not named


def _contract(unit: Unit, room: int = sys.maxsize, *, without: Collection[str] = ()) -> str:
    lines = [unit.description.strip()]
    for title, clauses in sections(unit).items():
        if title not in without:
            shown = _within(clauses, room) if title in (ENSURES, EXAMPLES) else clauses
            gap = "\n\n" if any("\n" in clause for clause in shown) else "\n"
            listed = gap.join(shown)
            lines.append(
                f"{title}:\n{textwrap.indent(listed, '  ')}" if "\n" in listed else f"{title}: {listed}"
            )
    if isinstance(unit, Class):
        lines += [_contract(method, room // 2, without=without) for method in unit.methods]
    return "\n".join([unit.signature.text, *(textwrap.indent(line, "  ") for line in lines if line)])


def _callable(units: Sequence[Unit], words: Collection[str], small: bool) -> list[str]:
    """The contracts of the units that the task names and, for a large model, of the nearest others."""
    named = [each for each in units if each.name in words]
    if small:
        return [_contract(each, without=(ENSURES, EXAMPLES, "Complexity", "Always true")) for each in named]
    others = (_contract(each, without=[EXAMPLES]) for each in reversed(units) if each.name not in words)
    return [*reversed(_within(others, SPARE_ROOM)), *(_contract(each, without=[EXAMPLES]) for each in named)]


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
    declared = declared_modules(spec) - {"__future__"} | ({"asyncio"} if is_async(spec) else set())
    if stdlib is not None:
        allowed = ", ".join(sorted({*declared, *stdlib}))
        return f"You may import only: {allowed}." if allowed else "Import nothing."
    if small:
        extra = sorted(name for name in declared if name.partition(".")[0] not in sys.stdlib_module_names)
        return f"You may import {', '.join(extra)}." if extra else ""
    pure = "pure standard modules (such as math, re, itertools, collections and datetime)"
    return f"You may import only {', '.join([pure, *sorted(declared)])}."


def _feedback(retry: Retry, room: int) -> Iterator[str]:
    problem = retry.problem if len(retry.problem) <= room else f"{retry.problem[:room]}..."
    yield _part("The code so far", [retry.code])
    yield _part("What is wrong", [problem], "")
    yield "Write it again, corrected." if problem else "Change it as needed to meet the specification."


def _prefill(unit: Unit) -> str:
    """Left alone, a small model spends its reply on a docstring."""
    lines = ["```python", f"{unit.signature.text}:"]
    first, indent = unit, "    "
    if isinstance(unit, Class) and unit.methods:
        first, indent = unit.methods[0], indent * 2
        lines.append(textwrap.indent(f"{first.signature.text}:", "    "))
    return "\n".join([*lines, indent + quoted(escaped(_first_sentence(first) or f"See {first.name}."))])
