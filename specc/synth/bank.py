"""The bank of solved units, from which a prompt shows the most similar. Modules never contain a holdout."""

import ast
import functools
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from specc.gate.checks.static.imports import Allowed
from specc.pycode.nodes import Def, is_text
from specc.pycode.outline import Outline, render
from specc.pycode.source import Source
from specc.spec.model import Spec, Unit
from specc.spec.names import members

LIBRARIES = ("stdlib", "pandas")
MAX_SHOWN = 3
MIN_SIMILARITY = 0.2
"""The cosine similarity below which an example only distracts the model."""

_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an and any are as at be by def class each for from function give given has have if in into is it
        its of on or return returns self should such that the their them this to which whose will with you""",
    )
)


@dataclass(frozen=True)
class SolvedUnit:
    """`module` is the name of the unit's spec, or empty for the units that come with specc."""

    module: str
    name: str
    code: str
    imports: frozenset[str]
    words: frozenset[str]


def entries_of(module: str, source: str, units: Collection[str] | None = None) -> Iterator[SolvedUnit]:
    """The `units` of a module, or all its definitions. Raises `SyntaxError`."""
    outline = Outline(_with_short_docstrings(source), units or ())
    for name, definition in outline.definitions.items():
        if units is None or name in units:
            statements, names = outline.reach(name)
            imports = [each for each in outline.imports if each.binds in names and each.origin[0] != "."]
            code = re.sub(r"\n{3,}", "\n\n", render(imports, statements))
            modules = frozenset(each.module or each.name for each in imports)
            yield SolvedUnit(module, name, code, modules, _stems(_signatures_and_docstrings(definition.node)))


@functools.cache
def built_in() -> tuple[SolvedUnit, ...]:
    return tuple(entry for library in LIBRARIES for entry in entries_of("", library_source(library)))


def library_source(library: str) -> str:
    """The built-in solutions for one library, each followed by an `assert` that checks it."""
    return (files("specc.synth") / "solved" / f"{library}.py.in").read_text("utf-8")


def most_similar(
    entries: Sequence[SolvedUnit], spec: Spec, unit: Unit, stdlib: Collection[str] | None = None
) -> list[str]:
    """The code of the best entries that import only what `spec` may.

    The unit itself is excluded. So are the units of used specs, which a model would copy instead of calling.
    """
    allowed = Allowed.of(spec, (), stdlib)
    usable = [
        each
        for each in entries
        if (each.module, each.name) != (spec.name, unit.name)
        and each.module not in spec.used
        and all(map(allowed.covers, each.imports))
    ]
    counts = Counter(word for each in usable for word in each.words)
    wanted = _stems(" ".join(f"{each.signature.text} {each.description}" for each in members(unit)))

    def weight(words: frozenset[str]) -> float:
        """Rare words weigh more. A word that no entry has makes the task less similar to all of them."""
        return math.fsum(math.log(1 + len(usable) / (counts[word] or 1)) ** 2 for word in words)

    whole = weight(wanted)
    scores = [
        (-weight(shared) / math.sqrt(whole * weight(each.words)), each.code)
        for each in usable
        if (shared := wanted & each.words)
    ]
    return [code for score, code in sorted(set(scores))[:MAX_SHOWN] if -score >= MIN_SIMILARITY]


def _with_short_docstrings(text: str) -> str:
    """Keep only the first paragraph of each docstring, because a model copies the style that it is shown."""
    source = Source(text)
    edits = []
    for node in ast.walk(source.tree):
        if isinstance(node, Def | ast.ClassDef) and is_text(node.body[0]):
            first = " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())
            short = repr(first) if re.search(r'["\\]', first) or not first.isprintable() else f'"""{first}"""'
            edits.append((*source.span(node.body[0]), short))
    return source.edited(edits)


def _signatures_and_docstrings(node: ast.AST) -> str:
    texts = []
    for each in ast.walk(node):
        if isinstance(each, Def | ast.ClassDef):
            texts += [each.name, ast.get_docstring(each) or ""]
        if isinstance(each, Def):
            texts += [ast.unparse(part) for part in (each.args, each.returns) if part]
    return " ".join(texts)


def _stems(text: str) -> frozenset[str]:
    """Rough stems: `sorted`, `sorts` and `sorting` are one word."""
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return frozenset(
        re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word) for word in words if word not in _STOP_WORDS
    )
