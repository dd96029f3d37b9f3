"""Finds mutable values that the code shares with its caller, or between calls."""

import ast
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from specc.contracts.conditions.functions import Contract
from specc.contracts.examples import examples_of
from specc.contracts.exceptions import CheckFailure, Violation
from specc.contracts.session import Session
from specc.contracts.values.plans import SCALARS, array_kind
from specc.contracts.values.printing import COLLABORATOR_PREFIX, brief
from specc.contracts.values.records import record_of
from specc.search.replay.scripts import Line, Player, answers_of, text_of

MUTABLE_CONTAINERS = (list, dict, set, deque, bytearray)
DEEPEST_PART = 4  # This also ends a value that contains itself.
MOST_CHANGES = 12  # So many parts of one result are changed at most.
STEADY_LOOKS = 20  # A coin gives the same answer so often once in a million times.
_RANDOMNESS = re.compile(r"\b(random|secrets|uuid)\b")
_READ_ONLY = re.compile(r"(\w+\.)*(Sequence|Mapping|Collection|Iterable|AbstractSet)\b")
_SHARING_HELP = "; if the same object is meant, show that in an example that uses `is`"

Loader = Callable[[], Session]
"""Gives the module on which to run a script."""


def changed_later(session: Session, lines: Sequence[Line]) -> CheckFailure | None:
    """Fail if a call changes an earlier result, or a container that an earlier call was given."""
    player = Player(session)
    watched: dict[Line, tuple[Any, str]] = {}
    for index, line in enumerate(lines):
        player.play(line)
        renewed = [earlier for earlier in watched if _may_change(earlier, line)]
        for earlier, (outline, shown) in watched.items():
            value = player.names[earlier.variable]
            if earlier not in renewed and _has_changed(player, earlier, outline):
                change = f"from {brief(shown)} to {brief(player.shown(value))}"
                failure = _describe_change(earlier, line, change)
                failure.call = f"{text_of(lines[: index + 1])}\n{earlier.variable}"
                return failure
        for each in [*renewed, line] if _is_watched(player, line) else renewed:
            value = player.names[each.variable]
            watched[each] = _outline(player, each, value), player.shown(value)
    return None


def changed_by_caller(load: Loader, lines: Sequence[Line]) -> CheckFailure | None:
    """Fail if changing a result changes the answers that follow."""
    player = Player(load())
    last_results: dict[str, tuple[int, list[str]]] = {}
    for index, line in enumerate(lines):
        player.play(line)
        if line.unit and _is_callers_own(player, line) and (changes := _changes(player, lines, line)):
            last_results[line.unit.name] = index, changes
    for name, (index, changes) in last_results.items():
        start = list(lines[: index + 1])
        later = [lines[index], *lines[index + 1 :], *_observers(player, lines)]
        expected = answers_of(load(), start + later)[len(start) :]
        if answers_of(load(), start + later)[len(start) :] != expected:
            continue  # The answers vary in any case.
        changing = [Line(change) for change in changes]
        answers = answers_of(load(), start + changing + later)[-len(later) :]
        if answers == expected:
            continue
        last = next(place for place, answer in enumerate(answers) if answer != expected[place])
        later = later[: last + 1]
        enough = (
            [each] for each in changing if answers_of(load(), [*start, each, *later])[-1] != expected[last]
        )
        script = [*start, *next(enough, changing), *later[:-1]]
        answer = answers_of(load(), [*script, later[-1]])[-1]
        call = later[-1].code.removeprefix(f"{later[-1].variable} = ")
        message = (
            f"{name} hands out a value that the code still uses: after the caller changes it, "
            f"{brief(call)} gives {brief(answer)}, not {brief(expected[last])}"
        )
        failure = Violation("shared-result", message, name, f"{text_of(script)}\n{call}")
        return failure.with_help(f"return a copy, as deep as the value is mutable{_SHARING_HELP}")
    return None


def _may_change(earlier: Line, line: Line) -> bool:
    """Whether `line` is entitled to change the value that `earlier` assigned.

    The instances of one input may be linked, to each other or to a collaborator. Those of two inputs are not.
    """
    if line.unit is None or re.search(rf"\b{earlier.variable}\b", line.code):
        return True
    is_instance = not earlier.parameter and earlier.unit is not None and earlier.unit.spec.name == "__init__"
    return is_instance and earlier.script == line.script


def _has_changed(player: Player, earlier: Line, before: Any) -> bool:
    """An instance with a random method looks different each time, which is no change."""
    value = player.names[earlier.variable]
    now = _outline(player, earlier, value)
    if now == before:
        return False
    may_be_random = any(map(_RANDOMNESS.search, player.session.sources.values()))
    return not may_be_random or all(_outline(player, earlier, value) == now for _ in range(STEADY_LOOKS))


def _describe_change(earlier: Line, line: Line, change: str) -> CheckFailure:
    assert earlier.unit
    name, later = earlier.unit.name, line.unit.name if line.unit else "a method"
    if earlier.parameter:
        message = f"{name} keeps its argument `{earlier.parameter}`, and {later} then changes it {change}"
        help = f"keep a copy; if the change is meant, list `{earlier.parameter}` under `mutates` of {name}"
        return Violation("kept-argument", message, name).with_help(help)
    if earlier.unit.spec.name == "__init__":
        message = f"instances share state: a call of {later} on one changes another {change}"
        return Violation("shared-state", message, name).with_help("make each container in `__init__`")
    message = f"a later call of {later} changes what {name} has returned, {change}"
    return Violation("shared-result", message, name).with_help(
        f"return a new value from each call, not a default, a global or the object's own state{_SHARING_HELP}"
    )


def _is_watched(player: Player, line: Line) -> bool:
    """Whether the value that `line` assigns must stay as it is."""
    unit, value = line.unit, player.names.get(line.variable)
    if unit is None or type(value) in SCALARS:
        return False
    if line.parameter:
        # A dataclass keeps its arguments because the spec says that it is one.
        cls = player.session.classes[_class_name(line)].cls if unit.spec.name == "__init__" else None
        is_generated = hasattr(cls, "__dataclass_fields__") or hasattr(cls, "__attrs_attrs__")
        return line.parameter not in unit.spec.mutates and not is_generated
    if unit.spec.name == "__init__":
        return line.code.startswith(f"{line.variable} = {_class_name(line)}(")
    if _means_to_share(player.session, unit):
        return False
    if type(value) in player.session.run.inspectors:
        return _is_shallow_copy(player, value)
    return id(value) not in _public_state(player, line)


def _class_name(line: Line) -> str:
    assert line.unit
    return line.unit.name.partition(".")[0]


def _is_shallow_copy(player: Player, instance: Any) -> bool:
    """Whether it shares a container with another instance. One that only refers to another may follow it."""
    others = [each for each in player.names.values() if type(each) is type(instance)]
    if sum(each is instance for each in others) > 1:  # The method returned `self`, or an earlier result.
        return False
    own = {
        id(each) for each in getattr(instance, "__dict__", {}).values() if type(each) in MUTABLE_CONTAINERS
    }
    fields = (getattr(other, "__dict__", {}).values() for other in others if other is not instance)
    return any(id(each) in own for values in fields for each in values)


def _is_callers_own(player: Player, line: Line) -> bool:
    """Whether the line gives a result that its caller is free to change."""
    unit = line.unit
    if unit is None or line.parameter or type(player.names.get(line.variable)) in SCALARS:
        return False
    return not _READ_ONLY.match(unit.signature.return_annotation) and not _means_to_share(
        player.session, unit
    )


def _means_to_share(session: Session, unit: Contract) -> bool:
    """Whether an example or a postcondition compares what the unit returns by identity."""
    texts = [example.code for _, example in examples_of(session.spec) if unit.spec.name in example.code]
    texts += [clause.source for clause in unit.postconditions]
    nodes = (node for text in texts if " is " in text for node in ast.walk(ast.parse(text)))
    for node in nodes:
        match node:
            case ast.Compare(left, [ast.Is()], [right]) if not isinstance(right, ast.Constant):
                if not ast.unparse(left).startswith("type("):
                    return True
    return False


def _instances(player: Player) -> list[Any]:
    return [value for value in player.names.values() if type(value) in player.session.run.inspectors]


def _public_state(player: Player, line: Line) -> set[int]:
    """The ids of the containers that the caller can reach anyway: declared attributes, and its arguments."""
    if not line.unit or not line.unit.is_bound:
        return set()
    attributes = player.session.classes[_class_name(line)].spec.attributes
    values = [getattr(instance, name, None) for instance in _instances(player) for name in attributes]
    values += [value for name, value in player.names.items() if name.startswith(("my_", COLLABORATOR_PREFIX))]
    return {id(part) for value in values for _, part in _mutable_parts(value, "", into_records=False)}


def _outline(player: Player, line: Line, value: Any) -> Any:
    """What must not change. For a method it stops at other objects, which may well be shared."""
    assert line.unit
    if not line.unit.is_bound or (not line.parameter and type(value) in player.session.run.inspectors):
        return player.shown(value)
    parts = [part for _, part in _mutable_parts(value, "", into_records=False)]
    items = [[*part, *part.values()] if isinstance(part, dict) else part for part in parts]
    return [[repr(each) if type(each) in SCALARS else id(each) for each in part] for part in items]


def _changes(player: Player, lines: Sequence[Line], line: Line) -> list[str]:
    """Statements that change each mutable part of a result, the innermost first."""
    assert line.unit
    public, changes = _public_state(player, line), []
    for path, part in _mutable_parts(player.names[line.variable], line.variable, not line.unit.is_bound):
        if id(part) in public:
            continue
        if array_kind(part):
            changes.append(f"{path}[...] = {path} == 0")
        elif not isinstance(part, MUTABLE_CONTAINERS):
            changes += [f"{path}.{name} = None" for name in _public_fields(part)[:1]]
        elif part:
            changes.append(f"{path}.clear()")
        elif isinstance(part, dict):
            changes.append(f"{path}[0] = 0")
        else:
            changes.append(f"{path}.add(0)" if isinstance(part, set) else f"{path}.append(0)")
    return changes[:MOST_CHANGES][::-1]


def _mutable_parts(value: Any, path: str, into_records: bool, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each part that can be changed, with an expression for it, before the parts that it holds."""
    inner: list[tuple[str, Any]] = []
    if isinstance(value, MUTABLE_CONTAINERS) or (into_records and array_kind(value) == "ndarray"):
        yield path, value
    if isinstance(value, list | tuple | deque):
        inner = [(f"{path}[{index}]", item) for index, item in enumerate(value) if type(item) not in SCALARS]
    elif isinstance(value, dict):
        items = [(key, item) for key, item in value.items() if type(item) not in SCALARS]
        for index, (key, item) in enumerate(items):
            place = f"{path}[{key!r}]" if type(key) in (int, str) else f"list({path}.values())[{index}]"
            inner.append((place, item))
    elif into_records and (names := _public_fields(value)):
        yield path, value  # A frozen record refuses the change, which then has no effect.
        inner = [(f"{path}.{name}", getattr(value, name, None)) for name in names]
    if depth >= DEEPEST_PART:
        return
    for place, item in inner:
        yield from _mutable_parts(item, place, into_records, depth + 1)


def _public_fields(value: Any) -> list[str]:
    record = record_of(type(value))
    return (
        [name for name in record.fields if not name.startswith("_") and hasattr(value, name)]
        if record
        else []
    )


def _observers(player: Player, lines: Sequence[Line]) -> list[Line]:
    """Lines that read what a user can see of the script's instance."""
    made = next(
        (line for line in lines if line.unit and line.unit.spec.name == "__init__" and not line.parameter),
        None,
    )
    if made is None:
        return []
    cls = player.session.classes[_class_name(made)]
    members = list(cls.spec.attributes)
    for method in cls.methods[1:]:
        if method.is_bound and not method.annotations and not method.is_async:
            members.append(method.spec.name if method.is_property else f"{method.spec.name}()")
    return [Line(f"seen = {made.variable}.{member}", "seen") for member in members]
