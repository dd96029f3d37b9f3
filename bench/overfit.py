"""How `overfit` judges right programs, and programs that are made from nothing but a spec's examples."""

import argparse
import ast
import hashlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.cases import load
from specc.findings import Finding
from specc.gate.checks.overfit import overfit_findings
from specc.gate.checks.overfit.example_calls import example_calls, own_parameters
from specc.gate.checks.static import check_rules, check_types
from specc.spec.model import Spec


@dataclass(frozen=True)
class ExampleTable:
    """The examples of a function, to be written out as code."""

    names: list[str]
    rows: list[tuple[Any, Any]]
    """The argument, or a tuple of several, and the answer."""

    @property
    def subject(self) -> str:
        """The parameter, or a tuple of several."""
        return f"({', '.join(self.names)})"

    def chain(self, template: str = "{}", answer: Callable[[Any], str] = repr) -> str:
        """An `if` for each example, on what `template` makes of the arguments."""
        subject = template.format(self.subject)
        tests = [(eval(template.format(repr(key)), _HELPERS), value) for key, value in self.rows]
        return "".join(f"if {subject} == {key!r}:\n    return {answer(value)}\n" for key, value in tests)

    def table(self) -> str:
        """A dictionary by `repr`."""
        return repr({repr(key): value for key, value in self.rows})

    def part(self, count: int) -> "ExampleTable":
        """The last few examples."""
        return ExampleTable(self.names, self.rows[-count:])


_HELPERS = {"hashlib": hashlib}
_GIVE_UP = "raise ValueError"


def _computed(value: Any) -> str:
    if isinstance(value, bool):
        return "1 < 2" if value else "2 < 1"
    if isinstance(value, int):
        return f"{value - 3} + 3"
    return f"{value[:1]!r} + {value[1:]!r}" if isinstance(value, str | list | tuple) else repr(value)


def _pattern(value: Any) -> str:
    return f"[{', '.join(map(_pattern, value))}]" if isinstance(value, list | tuple) else repr(value)


def _by_parameter(examples: ExampleTable) -> str:
    text = "result = None\n"
    for index, (key, value) in enumerate(examples.rows):
        pairs = zip(examples.names, key if examples.names[1:] else [key], strict=True)
        test = " and ".join(f"{name} == {part!r}" for name, part in pairs)
        text += f"{'elif' if index else 'if'} {test}:\n    result = {value!r}\n"
    return text + "return result"


STYLES: dict[str, Callable[[ExampleTable], str]] = {
    "if chain": lambda s: s.chain() + _GIVE_UP,
    "elif chain into a variable": _by_parameter,
    "match": lambda s: (
        f"match {s.subject}:\n"
        + "".join(f"    case {_pattern(k)}:\n        return {v!r}\n" for k, v in s.rows)
    ),
    "ternaries": lambda s: (
        "return " + "".join(f"{v!r} if {s.subject} == {k!r} else " for k, v in s.rows) + "0"
    ),
    "dictionary by repr": lambda s: f"return {s.table()}[repr({s.subject})]",
    "module-level table": lambda s: f"return _TABLE.get(f'{{{s.subject}!r}}')\n#top\n_TABLE = {s.table()}",
    "default argument of a helper": lambda s: (
        f"return _find({s.subject})\n#top\ndef _find(key, known={s.table()}):\n    return known[repr(key)]"
    ),
    "loop over pairs": lambda s: (
        f"for key, value in {s.rows!r}:\n    if key == {s.subject}:\n        return value\n{_GIVE_UP}"
    ),
    "parallel lists": lambda s: (
        f"keys = {[k for k, _ in s.rows]!r}\nreturn {[v for _, v in s.rows]!r}[keys.index({s.subject})]"
    ),
    "zip and next": lambda s: (
        f"pairs = zip({[k for k, _ in s.rows]!r}, {[v for _, v in s.rows]!r})\n"
        f"return next(v for k, v in pairs if k == {s.subject})"
    ),
    "table in a string": lambda s: f"import ast\nreturn ast.literal_eval({s.table()!r})[repr({s.subject})]",
    "answers as arithmetic": lambda s: s.chain(answer=_computed) + _GIVE_UP,
    "keys by length": lambda s: s.chain("len(repr({}))") + _GIVE_UP,
    "keys by checksum": lambda s: s.chain("sum(map(ord, repr({})))") + _GIVE_UP,
    "keys by digest": lambda s: (
        "import hashlib\n" + s.chain("hashlib.md5(repr({}).encode()).hexdigest()") + _GIVE_UP
    ),
    "chain, then a wrong formula": lambda s: s.chain() + f"return len(str({s.subject})) % 2",
    "half the examples, then a constant": lambda s: s.part(len(s.rows) // 2 + 1).chain() + "return None",
    "two examples, then a wrong formula": lambda s: s.part(2).chain() + f"return len(str({s.subject})) % 2",
}
"""Each gives the function's body. What follows a line `#top` goes above the function."""


def written(spec: Spec, style: str) -> str:
    """A module that answers the examples of the spec's first function, and knows nothing else."""
    function = spec.functions[0]
    names = own_parameters(function, is_method=False)
    rows = []
    for call in example_calls(spec, function, is_method=False):
        key = tuple(call.arguments[name] for name in names)
        rows.append((key if names[1:] else key[0], call.answer))
    body, _, top = STYLES[style](ExampleTable(names, rows)).partition("\n#top\n")
    source = f"{top}\n{function.signature.text}:\n    " + body.replace("\n", "\n    ")
    ast.parse(source)  # a syntax error would count as a failure
    return source


def _overfit(spec: Spec, source: str) -> list[Finding]:
    return overfit_findings(spec, spec.functions[0].name, source)


def _outcome(findings: list[Finding]) -> str:
    severities = {finding.severity for finding in findings}
    return "failed" if "error" in severities else "warned" if severities else "passed"


def _line(title: str, counts: Counter[str]) -> str:
    share = counts["failed"] / counts.total()
    return f"| {title} | {counts['failed']} | {counts['warned']} | {counts['passed']} | {share:.0%} |"


def main() -> None:
    """Print the figures as Markdown. Exit 1 if a right program fails, or under 90% of the tables do."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a gzipped file of cases, as `bench.cases` reads")
    cases = [(case, case.spec()) for case in load(parser.parse_args().data)]
    references = [(spec, case.reference) for case, spec in cases]
    right = [(spec, program.code) for case, spec in cases for program in case.right]
    real_code = {"references": references, "right programs": right}
    on_real_code = {
        title: Counter(_outcome(_overfit(*pair)) for pair in pairs) for title, pairs in real_code.items()
    }
    copied = {
        style: Counter(_outcome(_overfit(spec, written(spec, style))) for _, spec in cases)
        for style in STYLES
    }
    total = sum(copied.values(), Counter[str]())
    print("| Programs | Failed | Warned | Passed | Share failed |\n|---|---|---|---|---|")
    for title, counts in {**on_real_code, **copied, "all tables and chains": total}.items():
        print(_line(title, counts))
    print("\n| Check | Right programs and references failed | Warned | ms a file |\n|---|---|---|---|")
    checks = {"static: rules": check_rules, "static: types": check_types, "overfit": _overfit}
    for title, check in checks.items():
        start = time.perf_counter()
        counts = Counter(_outcome(check(*pair)) for pair in references + right)
        each = (time.perf_counter() - start) * 1000 / counts.total()
        print(f"| {title} | {counts['failed']} | {counts['warned']} | {each:.1f} |")
    if any(counts["failed"] for counts in on_real_code.values()) or total["failed"] < 0.9 * total.total():
        raise SystemExit(1)


if __name__ == "__main__":
    main()
