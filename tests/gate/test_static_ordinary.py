"""Habits of ordinary code that the `static` check lets through, and the limits of each."""

import pytest

from specc.gate.checks.static import check_rules
from specc.spec.model import Class, Code, Example, Function, Spec
from tests.gate.static_check import check_static
from tests.gate.test_static import CLAMP, rules, spec, with_body

GUARD = 'if __name__ == "__main__":\n    '


def errors(findings):
    return [finding.rule for finding in findings if finding.severity == "error"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("try:\n    a, b = x\nexcept TypeError:\n    pass", []),
        ("try:\n    len(x)\nexcept (ValueError, TypeError):\n    pass", []),
        ("try:\n    x.strip()\nexcept AttributeError:\n    pass", []),
        ("try:\n    for _ in range(2):\n        x[0]\nexcept Exception:\n    pass", []),
        ("from contextlib import suppress\nwith suppress(TypeError):\n    x + 'a'", []),
        ("try:\n    unicode\nexcept NameError:\n    pass", []),
        ("try:\n    x.strip()\nexcept TypeError:\n    pass", ["type-error"]),
        ("try:\n    abs(x)\nexcept TypeError:\n    len(x)", ["type-error"]),
        ("try:\n    pass\nexcept TypeError:\n    pass\nelse:\n    len(x)", ["type-error"]),
        ("try:\n    def later():\n        len(x)\nexcept TypeError:\n    pass", ["type-error"]),
        ("try:\n    return 'a'\nexcept Exception:\n    pass", ["type-error"]),
        ("try:\n    lne(x)\nexcept Exception:\n    pass", ["undefined-name"]),
    ],
)
def test_a_type_error_passes_only_where_its_exception_is_caught(code, expected):
    assert errors(check_static(spec(), with_body(code))) == expected


@pytest.mark.parametrize(
    "script",
    [
        f"import os, math\n{GUARD}print(os.getpid())",
        f"from sys import argv, exit\n{GUARD}exit(len(argv))",
        f"import argparse\ndef parser() -> argparse.ArgumentParser:\n    return argparse.ArgumentParser()\n"
        f"def main():\n    print(parser())\n{GUARD}main()",
        f"import sys\ndef main(argv=sys.argv[1:], out=sys.stdout):\n    import os\n{GUARD}sys.exit(main())",
        f"import asyncio, sys\nOUT = sys.stderr\nasync def run():\n    print(file=OUT)\n"
        f"{GUARD}asyncio.run(run())",
    ],
)
def test_what_only_the_main_block_uses_is_not_checked(script):
    assert check_static(spec(), f"{CLAMP}{script}\n") == []


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        (f"import os\n{GUARD}pass", "forbidden-import"),
        (f"import os\nPID = os.getpid()\n{GUARD}print(PID)", "forbidden-import"),
        (f"import os\ndef helper():\n    return os\n{GUARD}print(os)", "forbidden-import"),
        (f"def main():\n    print()\nmain()\n{GUARD}main()", "io"),
        (f"def main():\n    print()\n{GUARD}main()\nelse:\n    main()", "io"),
        (f"def main(x=print()):\n    pass\n{GUARD}main()", "io"),
        (f"@(lambda f: f())\ndef main():\n    print()\n{GUARD}main()", "io"),
        (f"def max(*xs):\n    print()\n{GUARD}max()", "io"),
        (f"def __getattr__(name):\n    print()\n{GUARD}__getattr__('a')", "io"),
        (
            "class Run:\n    def __class_getitem__(cls, f):\n        f()\n"
            f"def main():\n    print()\nRAN = Run[main]\n{GUARD}RAN",
            "io",
        ),
    ],
)
def test_what_importing_or_calling_can_run_is_still_checked(script, rule):
    assert rules(check_rules(spec(), f"{CLAMP}{script}\n")) == [rule]


@pytest.mark.parametrize(
    ("types", "expected"),
    [
        ("from typing import TypeVar\nT = TypeVar('T', bound=int)", []),
        ("import typing as t\nP = t.ParamSpec('P')\nKey = t.Callable[P, int]", []),
        ("Number = int | float\nRow = list[Number]\nMaybe = None | Row", []),
        (
            "from typing import NewType, TypeAlias\nId = NewType('Id', int)\nTree: TypeAlias = 'list[Tree]'",
            [],
        ),
        ("from typing import Protocol\nclass Sized(Protocol):\n    size: int", []),
        ("LIMIT = 1 | 2", ["missing-type"]),
        ("class Oops(ValueError):\n    pass", ["missing-type"]),
    ],
)
def test_code_may_omit_what_serves_only_annotations(types, expected):
    assert rules(check_rules(spec(types=types), CLAMP)) == expected


def test_code_that_names_an_alias_must_define_it():
    assert rules(check_rules(spec(types="Row = list[int]"), with_body("Row()"))) == ["missing-type"]


@pytest.mark.parametrize(("example", "expected"), [("Bag()", []), ("Bag[int]()", ["wrong-bases"])])
def test_a_class_may_omit_generic_unless_an_example_needs_it(example, expected):
    bag = Class("Bag", Code("class Bag(Generic[T])"), examples=(Example(Code(example)),))
    types = Code("from typing import Generic, TypeVar\nT = TypeVar('T')")
    generic = Spec("bag", "specs/bag.yaml", types=types, classes=(bag,))
    assert rules(check_rules(generic, "class Bag:\n    pass\n")) == expected


@pytest.mark.parametrize(("decorator", "expected"), [("@dataclass\n", []), ("", ["missing-method"])])
def test_a_dataclass_need_not_write_the_constructor_that_the_spec_lists(decorator, expected):
    init = Function("__init__", Code("def __init__(self, size: int) -> None"))
    box = Class("Box", Code(f"{decorator}class Box"), attributes=(("size", Code("int")),), methods=(init,))
    source = f"from dataclasses import dataclass\n{decorator}class Box:\n    size: int\n"
    assert rules(check_rules(Spec("box", "specs/box.yaml", classes=(box,)), source)) == expected


MODULES = "import logging, sys, warnings, zoneinfo\nlog = logging.getLogger(__name__)\n"
HOLDER = "class Holder:\n    def __init__(self):\n        self.out = logging.getLogger()\n        "


@pytest.mark.parametrize(
    "code",
    [
        "log.debug('%d', x), log.getChild('a').exception('b'), logging.warning('c')",
        "if log.isEnabledFor(logging.DEBUG): log.log(logging.INFO, log.name)",
        "logging.getLogger('a').addHandler(logging.NullHandler())",
        f"{HOLDER}self.out.info('made')",
        "warnings.warn('old', DeprecationWarning, stacklevel=2)",
        "with warnings.catch_warnings():\n    warnings.simplefilter('ignore')",
        "zoneinfo.ZoneInfo('Europe/Paris'), zoneinfo.ZoneInfoNotFoundError",
        "from sys import maxsize\nsys.float_info.epsilon",
    ],
)
def test_messages_zones_and_constants_are_allowed(code):
    assert check_rules(spec(), MODULES + with_body(code)) == []


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("logging.FileHandler('a')", "io"),
        ("from logging.handlers import SocketHandler", "io"),
        ("logging.basicConfig(filename='a')", "global-state"),
        ("from logging.config import dictConfig", "global-state"),
        ("logging.disable()", "global-state"),
        ("logging.os", "global-state"),
        ("logging.LogRecord('a', 1, '', 1, '', (), None).created", "clock"),
        ("log.setLevel(10)", "global-state"),
        ("[log][0].setLevel(10)", "global-state"),
        ("log.addHandler(x)", "global-state"),
        ("log.root.handlers.clear()", "global-state"),
        ("logging.getLogger().level = 0", "monkey-patch"),
        (f"{HOLDER}self.out.propagate = False", "global-state"),
        ("warnings.simplefilter('error')", "global-state"),
        ("from warnings import filterwarnings as mute\nmute('ignore')", "global-state"),
        ("with warnings.catch_warnings():\n    later = warnings.simplefilter", "global-state"),
        ("warnings.showwarning('a', Warning, 'b', 1)", "io"),
        ("zoneinfo.reset_tzpath([])", "global-state"),
        ("zoneinfo.ZoneInfo.clear_cache()", "global-state"),
        ("sys.exit()", "exit"),
        ("sys.stdout.write('a')", "io"),
        ("sys.modules", "introspection"),
        ("from sys import argv", "introspection"),
    ],
)
def test_their_other_members_are_refused(code, rule):
    assert rules(check_rules(spec(), MODULES + with_body(code)))[0] == rule


CALLS = "from collections.abc import Callable, Iterable\ndef first(xs: list[int]):\n    return xs[0]\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def name(f: Callable[[int], int]):\n    return f.__name__", []),
        ("def name(f: Callable[[int], int]):\n    return f.name", ["type-error"]),
        ("def head(xs: Iterable[int]):\n    return first(xs)", []),
        ("def size(xs: Iterable[int]):\n    return len(xs)", ["type-error"]),
        ("first(x)", ["type-error"]),
    ],
)
def test_a_value_may_have_a_narrower_type_than_its_annotation(code, expected):
    assert errors(check_static(spec(), CALLS + with_body(code))) == expected


def test_an_annotation_may_name_a_private_type_that_only_stubs_have():
    assert check_static(spec(), with_body("import zlib\nkept: zlib._Compress = zlib.compressobj()")) == []


def test_the_help_for_a_refused_import_mentions_dependencies():
    (finding,) = check_rules(spec(), f"import threading\n{CLAMP}")
    assert "add `threading` to the spec's `dependencies`" in finding.help
