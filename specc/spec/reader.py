"""One YAML file to a `Spec`."""

import ast
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, TypeVar

from specc.findings import Finding
from specc.pycode.nodes import Definition, parameters
from specc.spec import snippets
from specc.spec.document import Node, read_document
from specc.spec.model import Class, Code, Complexity, Example, Function, Law, Spec
from specc.spec.report import Positioned, SpecReport, listed
from specc.spec.rules import check_parameters, check_rules, check_signature
from specc.spec.schema import check_schema, is_newer
from specc.spec.snippets import code_of, is_dotted_name

T = TypeVar("T")
U = TypeVar("U", Class, Function)

_NOT_CHECKS = {
    "signature",
    "description",
    "attributes",
    "methods",
    "mutates",
    "inputs",
    "complexity",
    "skip",
    "unspecified",
}


class ReadResult(NamedTuple):
    """What could be made of a file."""

    spec: Spec | None
    """Without the parts that are at fault."""
    report: SpecReport
    unread: frozenset[str] = frozenset()
    """The words in declarations that are at fault, any of which may be a name that the spec binds."""


def parse_spec(data: bytes, name: str, path: str) -> tuple[Spec | None, list[Finding]]:
    """The spec in `data`, or None if it has an error. `check_names` checks the names in it."""
    spec, report, _ = read_spec(data, name, path)
    return None if report.failed else spec, report.findings


def read_spec(data: bytes, name: str, path: str) -> ReadResult:
    """Read as much as possible, so that one fault does not hide the next."""
    report = SpecReport(path)
    root = read_document(data, report)
    if root is None or is_newer(root, report):
        return ReadResult(None, report)
    reader = _SpecReader(report, check_schema(root, report))
    spec = reader.spec(root, name)
    if not (spec.units or spec.types.text or report.failed):
        report.add("empty-spec", root, "the spec declares nothing", "add `functions`, `classes` or `types`")
    check_rules(spec, report, reader.unread)
    return ReadResult(spec, report, frozenset(reader.unread))


class _SpecReader:
    def __init__(self, report: SpecReport, unread: set[str]) -> None:
        self.report = report
        self.unread = unread

    def spec(self, root: Node, name: str) -> Spec:
        in_laws = set[str]().union(*(law.get("holds").words() for law in root.get("invariants").items))
        return Spec(
            name=name,
            path=self.report.path,
            description=_prose(root.get("description")),
            dependencies=self._dependencies(root.get("dependencies")),
            uses=_names(root.get("uses")),
            types=self._module(root.get("types")),
            helpers=self._module(root.get("helpers")),
            classes=self._units(root.get("classes"), self._class, in_laws),
            functions=self._units(root.get("functions"), self._function, in_laws),
            invariants=_kept(map(self._law, root.get("invariants").items)),
        )

    def _module(self, node: Node) -> Code:
        code = snippets.module(node, self.report)
        if code is None:
            self.unread |= node.words()
        return code or Code()

    def _signature(self, node: Node, word: str) -> tuple[Code, Definition] | None:
        found = snippets.signature(node, word, self.report)
        if found is None:
            self.unread |= node.words()
        return found

    def _units(self, node: Node, read: Callable[[Node], U | None], in_laws: set[str]) -> tuple[U, ...]:
        units = list(map(read, node.items))
        for item, unit in zip(node.items, units, strict=True):
            if unit and unit.name not in in_laws and unit.name not in self.unread and _checks_nothing(item):
                message = f"`{unit.name}` has no example or condition, so any code would pass"
                self.report.add("unchecked-unit", unit.signature, message, "add `examples` or conditions")
        return _kept(units)

    def _dependencies(self, node: Node) -> tuple[Code, ...]:
        for code in _names(node):
            if not is_dotted_name(code.text):
                help = "give each name as `import` takes it, with no version, such as `[numpy, dateutil]`"
                self.report.add("bad-name", code, f"`{code.text}` is not a module's name", help)
                self.unread |= node.words()
        return _names(node)

    def _class(self, node: Node) -> Class | None:
        found = self._signature(node.get("signature"), "class")
        attributes = node.get("attributes")
        for name, at in attributes.keys.items():
            if "." in name or name.startswith("_") or not is_dotted_name(name):
                help = "declare public attributes only; the private ones are the code's own"
                self.report.add("bad-name", at, f"`{name}` is not a public attribute's name", help)
        cls = Class(
            name=found[1].name if found else "",
            signature=found[0] if found else Code(),
            description=_prose(node.get("description")),
            attributes=_kept(self._entry(*entry) for entry in attributes.table.items()),
            methods=_kept(self._function(item, method=True) for item in node.get("methods").items),
            invariants=self._conditions(node.get("invariants")),
            examples=self._examples(node.get("examples")),
            holdout=self._examples(node.get("holdout")),
            skip=tuple(code.text for code in _names(node.get("skip"))),
            unspecified=self._calls(node.get("unspecified")),
        )
        self.unread |= attributes.table.keys() - dict(cls.attributes).keys()
        return cls if found else None

    def _function(self, node: Node, method: bool = False) -> Function | None:
        found = self._signature(node.get("signature"), "def")
        mutates = _names(node.get("mutates"))
        if found and not isinstance(found[1], ast.ClassDef):
            if not check_signature(found[0], found[1], self.report, method=method):
                self.unread.add("self")
            names = [parameter.arg for parameter in parameters(found[1].args)]
            self._name_parameters("mutates", {code.text: code for code in mutates}.items(), names)
            self._name_parameters("inputs", node.get("inputs").keys.items(), names)
        function = Function(
            name=found[1].name if found else "",
            signature=found[0] if found else Code(),
            description=_prose(node.get("description")),
            preconditions=self._conditions(node.get("preconditions")),
            raises=self._raises(node.get("raises")),
            postconditions=self._conditions(node.get("postconditions")),
            mutates=tuple(code.text for code in mutates),
            examples=self._examples(node.get("examples")),
            holdout=self._examples(node.get("holdout")),
            inputs=self._inputs(node.get("inputs")),
            complexity=self._complexity(node.get("complexity")),
            skip=tuple(code.text for code in _names(node.get("skip"))),
            unspecified=self._calls(node.get("unspecified")),
        )
        return function if found else None

    def _law(self, node: Node) -> Law | None:
        for_all, says = node.get("for_all"), node.get("says")
        given, inputs = self._conditions(node.get("given")), self._inputs(node.get("inputs"))
        holds = snippets.expression(node.get("holds"), self.report)
        if not (node.get("holds").value or says.value):
            if isinstance(node.value, dict) and node.table.keys() <= {*vars(Law())}:
                help = "add `holds`, a condition, or `says`, the law in prose"
                self.report.add("missing-key", node, "a law needs `holds` or `says`", help)
            return None
        prose = Code(_prose(says), says.line, says.column)
        if not for_all.value:
            if not (holds or given or inputs):
                return None if node.get("holds").value else Law(says=prose)
            help = 'add `for_all: "x: int"`; a fact with no parameters is an example'
            self.report.add("missing-key", node, "this law needs `for_all`", help)
        if not for_all.text or not (found := snippets.parameter_list(for_all, self.report)):
            return None
        check_parameters(found[0], found[1].args, self.report, skipped_lines=1)
        self._name_parameters("inputs", node.get("inputs").keys.items(), [each.arg for each in found[1].args])
        return Law(found[0], given, holds, inputs, prose) if holds or not node.get("holds").value else None

    def _name_parameters(
        self, key: str, named: Iterable[tuple[str, Positioned]], names: Collection[str]
    ) -> None:
        for name, at in named:
            if name not in names:
                help = self.report.suggest(name, names, f"the parameters are {listed(names)}")
                self.report.add(
                    "unknown-parameter", at, f"`{key}` names `{name}`, which is no parameter", help
                )

    def _conditions(self, node: Node) -> tuple[Code, ...]:
        return _kept(snippets.expression(item, self.report) for item in node.items)

    def _entry(self, name: str, node: Node) -> tuple[str, Code] | None:
        code = snippets.expression(node, self.report)
        return (name, code) if code else None

    def _inputs(self, node: Node) -> tuple[tuple[str, Code], ...]:
        return _kept(self._entry(name, node.table[name]) for name in sorted(node.table))

    def _raises(self, node: Node) -> tuple[tuple[str, Code], ...]:
        entries = _kept(
            self._entry(name, condition) if self._is_exception_name(name, table.keys[name]) else None
            for table in node.items
            for name, conditions in table.table.items()
            for condition in conditions.items
        )
        return tuple(sorted(entries, key=lambda entry: entry[0]))

    def _is_exception_name(self, name: str, at: Positioned) -> bool:
        if name and is_dotted_name(name):
            return True
        help = "give one exception's name, such as `ValueError`, with no message"
        self.report.add("bad-name", at, f"`{name}` is not an exception's name", help)
        return False

    def _calls(self, node: Node) -> tuple[Code, ...]:
        return _kept(snippets.block(item, self.report, is_call=True) for item in node.items)

    def _examples(self, node: Node) -> tuple[Example, ...]:
        return _kept(map(self._example, node.items))

    def _example(self, node: Node) -> Example | None:
        if node.text:
            code = snippets.block(node, self.report, is_call=False)
            return Example(code) if code else None
        code, raises = snippets.block(node.get("call"), self.report, is_call=True), node.get("raises")
        name = raises.text.strip()
        return Example(code, name) if name and self._is_exception_name(name, raises) and code else None

    def _complexity(self, node: Node) -> Complexity | None:
        time, memory = node.get("time"), node.get("memory")
        call = snippets.expression(node.get("call"), self.report)
        if call and not (time.value or memory.value):
            self.report.add("missing-key", node, "a complexity needs `time` or `memory`", "add `time: n`")
        return Complexity(call, time.text or None, memory.text or None) if call else None


def _kept(found: Iterable[T | None]) -> tuple[T, ...]:
    return tuple(each for each in found if each is not None)


def _checks_nothing(unit: Node) -> bool:
    """Going by the keys, so that a clause that is at fault does not also count as missing."""
    written = {key for key, node in unit.table.items() if node.value}
    return written <= _NOT_CHECKS and all(map(_checks_nothing, unit.get("methods").items))


def _prose(node: Node) -> str:
    return "\n".join(line.rstrip() for line in code_of(node).text.split("\n"))


def _names(node: Node) -> tuple[Code, ...]:
    """Sorted, and each once."""
    return tuple(
        sorted({code_of(item): None for item in node.items if item.text}, key=lambda code: code.text)
    )
