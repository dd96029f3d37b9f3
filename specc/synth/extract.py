"""Extracts a unit's code from a model's reply, without running it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from specc.pycode.nodes import Def, Definition, is_filler, parameters
from specc.pycode.outline import Outline
from specc.pycode.parsing import parse, parse_valid, unparse
from specc.pycode.source import unix_text
from specc.spec.model import Class, Spec, Unit
from specc.spec.unit_code import split
from specc.synth.blocks import Block, blocks, chunks, lines_in_strings

MAX_REPLY = 100_000
"""In characters, not counting reasoning."""
_MAX_BARE_BODIES = 4
"""How many blocks are tried as a body with no signature. Each is parsed several times."""

_REASONING = re.compile(
    r"^[ \t]*+<(think|thinking|reasoning)>.*?(?:</\1>|(?P<open>\Z))|(?P<stray>^</think>|</think>$)",
    re.M | re.S,
)
"""A block of reasoning, or the end of one that the model's chat template opened."""
_END_TOKEN = re.compile(r"(?:<\|\w++\|>|</s>)\Z")
_REFUSAL = re.compile(
    r"\b(?:sorry|I (?:can.?t|cannot|won.t|will not)|I(?:.m| am) (?:unable|not able))\b", re.I
)
_NAMED = re.compile(r"^(?:(?:async +)?(?:def|class) +(\w+)|(\w++) *+[:=])", re.M)
_UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF")


class NoCode(Exception):
    """The reply holds no usable code. The message is written for the model."""


def extract(reply: str, spec: Spec, unit: Unit) -> str:
    """The last complete version of the unit in `reply`, with the imports and helpers that it reaches."""
    text = _answer(reply)
    failures = []
    for interpretation in _interpretations(text, unit):
        try:
            if code := _unit_code(interpretation, spec, unit):
                return code
        except NoCode as failure:
            failures.append(failure)
        except SyntaxError as error:
            failures.append(NoCode(f"The code has a syntax error: {error.msg}."))
    raise failures[0] if failures else NoCode(_missing_unit_message(text, unit))


def _answer(reply: str) -> str:
    """The part of the reply that may hold code."""
    text, unfinished = _without_reasoning(unix_text(reply))
    text = _END_TOKEN.sub("", text.rstrip())
    if len(text) > MAX_REPLY:
        raise NoCode(f"The reply is longer than {MAX_REPLY:,} characters. Send only the code.")
    if not text.strip() and unfinished:
        raise NoCode("The reply was cut off before any code. Think less, and send the code.")
    if not text.strip():
        raise NoCode("The reply was empty. Send the code in one ```python block.")
    return text


def _without_reasoning(text: str) -> tuple[str, bool]:
    """Remove the reasoning, and say whether the reply ends inside it. A tag in a string is just text."""
    text = text.lstrip("\n")
    # Reasoning is prose, whose stray quotes must not be paired with the code's.
    if (first := _REASONING.match(text)) and first["open"] is None:
        text = text[first.end() :]
    quoted = lines_in_strings(text)
    lines = enumerate(text.split("\n"))
    masked = "\n".join(line.replace("<", " ") if number in quoted else line for number, line in lines)
    start = 0
    kept: list[str] = []
    unfinished = False
    for found in _REASONING.finditer(masked):
        kept.append(text[start : found.start()])
        if found["stray"]:
            kept.clear()
        start = found.end()
        unfinished = found["open"] is not None
    return "".join(kept) + text[start:], unfinished


def _interpretations(text: str, unit: Unit) -> Iterator[list[Block]]:
    """Ways to read the reply as blocks of code, the likeliest first."""
    found = [block for block in blocks(text) if block.text.strip()]
    yield [_dedented(block, unit) for block in found if block.fenced]
    yield [_dedented(block, unit) for block in found]
    yield [_dedented(block, unit) for block in blocks(text, respect_strings=False) if block.fenced]
    if not _definition(unit).search(text):
        for block in sorted(found, key=lambda block: not block.fenced)[:_MAX_BARE_BODIES]:
            yield from ([whole] for whole in _under_signature(block, unit))


def _definition(unit: Unit) -> re.Pattern[str]:
    return re.compile(rf"^([ \t]*+)(?:async +)?(?:def|class) +{re.escape(unit.name)}\b", re.M)


def _dedented(block: Block, unit: Unit) -> Block:
    """The block, moved left if all its definitions are indented."""
    found = _definition(unit).search(block.text)
    if not found or re.search(r"^(?:async +)?(?:def|class) ", block.text, re.M):
        return block
    return replace(block, text="\n".join(line.removeprefix(found[1]) for line in block.text.split("\n")))


def _under_signature(block: Block, unit: Unit) -> Iterator[Block]:
    """The block as the unit's body, if it looks like one. Its first line may have lost its indentation."""
    text = re.sub(r"\A(?>(?:[ \t]*+\n)+)", "", block.text)
    quoted = lines_in_strings(text)
    lines = (line if number in quoted else f"    {line}" for number, line in enumerate(text.split("\n")))
    bodies = [text] if text[0] in " \t" else ["\n".join(lines), f"    {text}"]
    for body in bodies:
        whole = replace(block, text=f"{unit.signature.text}:\n{body}")
        node = next(iter(parse(_parsable_part(whole)[0]).body), None)
        if isinstance(node, Definition) and node.name == unit.name and _is_body(node.body, unit):
            yield whole


def _is_body(body: list[ast.stmt], unit: Unit) -> bool:
    if isinstance(unit, Class):
        return any(isinstance(node, Def) and node.name == m.name for node in body for m in unit.methods)
    nodes = [node for each in body if not isinstance(each, Definition) for node in ast.walk(each)]
    if any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in nodes):
        return True
    changed = {arg.arg for arg in parameters(unit.node.args)}.intersection(unit.mutates)
    return any(isinstance(node, ast.Name) and node.id in changed for node in nodes)


def _parsable_part(block: Block) -> tuple[str, dict[str, str]]:
    """The statements that parse, and an error message for each name whose definition does not."""
    with suppress(SyntaxError):
        parse(block.text)
        return block.text, {}
    good = ""
    broken = {}
    after = 0
    for line, chunk in chunks(block.text):
        try:
            parse(chunk)
        except SyntaxError as error:
            if named := _NAMED.search(chunk):
                last = not block.closed and block.text.rstrip().endswith(chunk.rstrip())
                broken[named[1] or named[2]] = _syntax_message(error, chunk, line, last)
        else:
            good += ("" if line == after else "\n") + chunk.rstrip("\n") + "\n"
            after = line + chunk.count("\n")
    return good, broken


def _syntax_message(error: SyntaxError, text: str, offset: int = 0, ends_reply: bool = False) -> str:
    lines = text.rstrip().split("\n")
    line = min(error.lineno or 1, len(lines))
    if ends_reply and (line == len(lines) or _UNFINISHED.search(error.msg)) and "nested" not in error.msg:
        return "The reply was cut off before the code was complete. Send shorter code, with no explanation."
    shown = lines[line - 1].strip()[:200].encode(errors="replace").decode().replace("\0", "?")
    problem = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    return f"The code has a syntax error on line {offset + line}: {problem}\n    {shown}"


def _unit_code(interpretation: list[Block], spec: Spec, unit: Unit) -> str | None:
    """None if these blocks do not try to define the unit."""
    if not any(_definition(unit).search(block.text) for block in interpretation):
        return None
    broken: dict[str, str] = {}
    outlines = []
    for good, errors in map(_parsable_part, interpretation):
        broken |= errors
        outlines.append(Outline(good, [unit.name]))
    defining = [outline for outline in outlines if unit.name in outline.definitions]
    complete = [outline for outline in defining if not _is_stub(outline.definitions[unit.name].node)]
    if not complete:
        if unit.name in broken:
            raise NoCode(broken[unit.name])
        if not defining:
            return None
        if not isinstance(unit, Class) or unit.methods:
            raise NoCode(f"`{unit.name}` has no body. Write the whole of it.")
    code = split(spec, _merge_blocks(outlines, (complete or defining)[-1], unit))[unit.name]
    result = Outline(code)
    unparse(result.source.tree)  # The digest will need this. If it fails now, the model can try again.
    known = {*result.bound, *(each.name for each in spec.units), *Outline(spec.types.text).bound}
    for name in result.reach(unit.name)[1]:
        if name in broken and name not in known:
            raise NoCode(broken[name])
    try:
        parse_valid(code)
    except SyntaxError as error:
        raise NoCode(_syntax_message(error, code)) from None
    return code


def _is_stub(node: ast.stmt) -> bool:
    assert isinstance(node, Definition)
    return all(map(is_filler, node.body))


def _merge_blocks(outlines: list[Outline], main: Outline, unit: Unit) -> str:
    """The block with the unit, and what the others add. A later one may correct a helper function."""
    imports = [each for outline in (*outlines, main) for each in outline.imports]
    own = {*main.bound, *(each.binds for each in main.imports)}
    texts = []
    later = False
    for outline in outlines:
        for statement in outline.statements:
            corrects = later and isinstance(statement.node, Definition) and not _is_stub(statement.node)
            is_wanted = outline is main or not statement.defines & own
            if is_wanted or (corrects and unit.name not in statement.defines):
                texts.append(statement.text)
        later = later or outline is main
    return "\n".join([*(str(each) for each in imports), *texts])


def _missing_unit_message(text: str, unit: Unit) -> str:
    wanted = f"Send the whole of `{unit.name}` in one ```python block, starting:\n{unit.signature.text}:"
    others = dict.fromkeys(re.findall(r"^(?:async +)?(?:def|class) +(\w{1,80})", text, re.M))
    if others:
        listed = ", ".join(f"`{name}`" for name in list(others)[:5])
        return f"The code defines {listed}, but not `{unit.name}` at the top level. {wanted}"
    if _REFUSAL.search(text):
        return f"The reply declines to write the code. {wanted}"
    return f"The reply does not define `{unit.name}`. {wanted}"
