"""The `static` check: what it refuses, where it points, and the ordinary code that it lets through."""

from pathlib import Path
from textwrap import indent

import pytest

from specc.findings import Finding
from specc.gate.checks.static import (
    PURE_STDLIB,
    TypeCheckerError,
    check_rules,
    check_types,
    typecheck,
)
from specc.spec.model import Class, Code, Function, Spec
from tests.gate.static_check import check_static

SIGNATURE = "def clamp(x: int, low: int = 0, *, high: int = 9) -> int"
CLAMP = f"{SIGNATURE}:\n    return max(low, min(x, high))\n"


def spec(*dependencies: str, types: str = "", signature: str = SIGNATURE, uses: str = "") -> Spec:
    return Spec(
        "lib.sub.clamp",
        "specs/lib/sub/clamp.yaml",
        dependencies=tuple(map(Code, dependencies)),
        uses=tuple(map(Code, uses.split())),
        types=Code(types),
        functions=(Function("clamp", Code(signature)),),
    )


def with_body(code: str) -> str:
    """`clamp`, with that code from line 2 on."""
    return f"{SIGNATURE}:\n{indent(code, '    ')}\n    return x\n"


def rules(findings: list[Finding]) -> list[str]:
    return [finding.rule for finding in findings]


def places(findings: list[Finding]) -> list[tuple[str, int | None, int | None, str | None]]:
    return [(finding.rule, finding.line, finding.column, finding.unit) for finding in findings]


def test_a_persons_file_passes_as_it_is() -> None:
    source = '''\ufeff"""Clamping."""\r
from math import *
from typing import List, Optional

LIMIT = 10

def bounds(low, high) -> List[int]:
    """A public helper."""
    return [low, high]

def clamp(x, low: Optional[int] = 0, *, high=9):
    return floor(sorted([x, *bounds(low, high)])[1])

if __name__ == "__main__":
    import sys
    print(clamp(int(input())), undefined)
    sys.exit(0)
'''
    assert check_static(spec(types="from decimal import Decimal"), source) == []


@pytest.mark.parametrize(
    ("source", "rule", "line"),
    [
        ("x = 1\ndef clamp(:\n", "syntax", 2),
        ("x = 1\ny = '\0'\n", "syntax", 2),
        ("x = 1\nreturn x\n", "syntax", 2),
        ("x = '\ud800'\n", "syntax", 1),
        ("# coding: utf-7\n#+AAo-print(1)\n" + CLAMP, "syntax", 1),
        ("x = " + "(" * 500 + ")" * 500, "syntax", 1),
        ("x = " + "-" * 100_000 + "1", "too-complex", 1),
        ("x = 1" + "+1" * 100_000, "too-complex", 1),
        ("x = 1" + "+1" * 300, "too-complex", 1),
        ("", "missing-definition", 1),
    ],
    ids=range(10),
)
def test_unreadable_source(source: str, rule: str, line: int) -> None:
    assert [(finding.rule, finding.line) for finding in check_static(spec(), source)] == [(rule, line)]


def test_the_deepest_code_allowed_is_checked() -> None:
    aliases = "a0 = len\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(600))
    assert check_rules(spec(), f"{with_body('y = a600' + '.real' * 190)}{aliases}") == []


@pytest.mark.parametrize(
    ("source", "rule", "line"),
    [
        (CLAMP.replace("clamp", "clip"), "missing-definition", 1),
        ("\nclamp = lambda x, low=0, *, high=9: x\n", "missing-definition", 2),
        (f"if True:\n{indent(CLAMP, ' ')}", "missing-definition", 2),
        (CLAMP + CLAMP, "redefinition", 3),
        (CLAMP + "clamp = abs\n", "redefinition", 3),
        (CLAMP + "del clamp\n", "redefinition", 3),
        (CLAMP + "from math import floor as clamp\n", "redefinition", 3),
        (with_body("global clamp\nclamp = abs"), "redefinition", 3),
        (CLAMP + "clamp.__defaults__ = (1,)\n", "monkey-patch", 3),
        (CLAMP.replace("(x:", "(y:"), "wrong-signature", 1),
        (CLAMP.replace("= 9", "= 9.0"), "wrong-signature", 1),
        (CLAMP.replace("*, ", ""), "wrong-signature", 1),
        (CLAMP.replace("x: int,", "x: int, /,"), "wrong-signature", 1),
        (CLAMP.replace("9)", "9, **more)"), "wrong-signature", 1),
        ("async " + CLAMP, "wrong-signature", 1),
    ],
)
def test_function_declarations(source: str, rule: str, line: int) -> None:
    assert places(check_rules(spec(), source))[0][::3] == (rule, "clamp")
    assert [finding.line for finding in check_rules(spec(), source)] == [line]


TYPES = '''from dataclasses import dataclass
from enum import Enum

SIZES = {"small": 1}

class Mode(Enum):
    """How to
    round."""
    UP = 1
'''
BOX = Spec(
    "box",
    "specs/box.yaml",
    types=Code(TYPES),
    classes=(
        Class(
            "Box",
            Code("@dataclass(frozen=True, order=True)\nclass Box(Exception)"),
            attributes=(("width", Code("int")), ("height", Code("int"))),
            methods=(
                Function("area", Code("@property\ndef area(self) -> int")),
                Function("grow", Code("def grow(self, mode: Mode = Mode.UP) -> int")),
            ),
        ),
    ),
)
BOX_SOURCE = """import dataclasses as dc
from enum import Enum
SIZES = {'small': 1}
class Mode(Enum):
    UP = 1
@dc.dataclass(order=True, frozen=True)
class Box(Exception):
    width: int
    height: int
    @property
    def area(self):
        return self.width * self.height
    def grow(self, mode=Mode.UP):
        return 1
"""


def test_a_class_may_be_spelled_differently() -> None:
    assert check_rules(BOX, BOX_SOURCE) == []


@pytest.mark.parametrize(
    ("old", "new", "rule", "line"),
    [
        ("SIZES = {'small': 1}", "", "missing-type", 1),
        ("UP = 1", "UP = 2", "changed-type", 4),
        ("return 1\n", "return 1\nSIZES = {}", "redefinition", 15),
        ("return 1\n", "return 1\nSIZES['big'] = 2", "monkey-patch", 15),
        ("return 1\n", "return 1\nSIZES.update(big=2)", "monkey-patch", 15),
        ("return 1\n", "return 1\nMode.__eq__ = max", "monkey-patch", 15),
        ("return 1\n", "return 1\nB = Box\nsetattr(B, 'grow', max)", "monkey-patch", 16),
        ("return 1\n", "return 1\nEnum = int", "redefinition", 15),
        ("return 1\n", "return 1\n    grow = max", "redefinition", 15),
        ("Box(Exception)", "Box", "wrong-bases", 7),
        ("frozen=True", "frozen=False", "wrong-decorator", 7),
        ("width: int\n    height: int", "height: int\n    width: int", "wrong-fields", 7),
        ("    @property\n", "\n", "wrong-decorator", 11),
        ("    def grow", "    @classmethod\n    def grow", "wrong-decorator", 14),
        ("def grow", "def shrink", "missing-method", 7),
        ("mode=Mode.UP", "mode=None", "wrong-signature", 13),
    ],
)
def test_class_and_type_declarations(old: str, new: str, rule: str, line: int) -> None:
    findings = check_rules(BOX, BOX_SOURCE.replace(old, new))
    assert [(finding.rule, finding.line) for finding in findings] == [(rule, line)]


REFUSED = {
    "forbidden-import": """import os
        import math, random
        from time import time
        import urllib.request
        import asyncio
        from . import other
        import typing; typing.sys.modules
        from typing import sys
        import typing as t; alias = t; alias.sys
        import statistics; getattr(statistics, "random")
        import json; json.decoder.re""",
    "dynamic-code": """eval("1")
        run = exec
        __import__("math")
        list(map(compile, []))
        from typing import get_type_hints
        [eval for eval in [eval]]""",
    "io": """print(x)
        open("out", "w")
        f = lambda open=open: open
        import io; io.open("f")
        from io import FileIO
        from codecs import *; open("f")""",
    "clock": """import datetime; datetime.datetime.now()
        from datetime import date as d; clock = d.today
        import datetime; type(datetime.date(2020, 1, 1)).today()""",
    "exit": """exit(0)
        raise SystemExit""",
    "introspection": """globals()
        vars(x)
        __builtins__
        clamp.__globals__
        object.__subclasses__()
        len.__self__
        (y for y in []).gi_frame
        get = getattr; get(clamp, "__glo" + "bals__")
        name = "f_back"; getattr(x, name)
        import math; getattr(math, str(x))
        import typing; [typing][0].sys
        import collections; collections._sys
        import math; math.__dict__
        import operator; operator.attrgetter("a.__globals__")
        "{0.__globals__}".format(clamp)""",
    "monkey-patch": """import math; math.pi = 3
        import math; m = math; del m.pi
        import math; setattr(math, "pi", 3)
        from fractions import Fraction; Fraction.__eq__ = max
        int.x = 1
        import copy; copy.dispatch_table[int] = max
        __name__ = '__main__'""",
    "global-state": "import decimal; decimal.getcontext().prec = 2",
}


@pytest.mark.parametrize(
    ("rule", "code"), [(rule, line.strip()) for rule, lines in REFUSED.items() for line in lines.split("\n")]
)
def test_refused_code(rule: str, code: str) -> None:
    findings = check_rules(spec(), f"{CLAMP}{code}\n")
    assert [(finding.rule, finding.line) for finding in findings] == [(rule, 3)]
    assert (findings[0].check, findings[0].path) == ("static", None)
    assert findings[0].help


@pytest.mark.parametrize(
    "code",
    [
        "open = 0\nopen += 1",
        "ys = [input for input in [1]]",
        "def inner(vars, exit): return vars + exit",
        "import re\nre.compile('a').match('__globals__')",
        "import collections.abc\nisinstance(x, collections.abc.Sized)",
        "from urllib.parse import quote",
        "from urllib import parse\nparse.quote('a')",
        "import io, json\nio.StringIO(json.decoder.JSONDecodeError.__name__)",
        "import math\ngetattr(math, 'pi'), hasattr(math, 'tau')",
        "getattr(x, str(low)), x.__class__.__name__",
        "import datetime\nclass Clock:\n    def now(self): return 1\nClock().now()",
        "import decimal\nwith decimal.localcontext() as context: context.prec = 5",
        "import string\nletters = string.ascii_letters\nletters = list(letters)\nletters[0] = ''",
        "clamp.calls = 1",
    ],
)
def test_ordinary_code(code: str) -> None:
    assert check_rules(spec(), with_body(code)) == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("pd.read_csv('a.csv')", ["io"]),
        ("pd.read_csv(io.StringIO('a'))", []),
        ("x.to_csv('a.csv')", ["io"]),
        ("x.to_csv(index=False)", []),
        ("out = io.StringIO(); x.to_csv(out)", []),
        ("np.save('a', x)", ["io"]),
        ("x.tofile('a')", ["io"]),
        ("np.load(io.BytesIO(x), allow_pickle=True)", ["insecure"]),
        ("x.query(f'a > {low}')", ["insecure"]),
        ("x.query('a > @low')", []),
        ("pd.eval(x)", ["insecure"]),
        ("pd.Timestamp.now()", ["clock"]),
        ("pd.Timestamp('today')", ["clock"]),
        ("pd.compat.os", ["forbidden-import"]),
        ("pd.options.mode.copy_on_write = True", ["monkey-patch"]),
        ("pickle.loads(x)", ["insecure"]),
        ("yaml.load(x)", ["insecure"]),
        ("yaml.load(x, Loader=yaml.SafeLoader), yaml.safe_load(x)", []),
        ("os.system(x)", ["insecure"]),
        ("os.environ", ["io"]),
        ("os.path.join(x, x)", []),
        ("Path(x).read_text()", ["io"]),
        ("Path(x).suffix", []),
    ],
)
def test_declared_dependencies_are_still_checked(code: str, expected: list[str]) -> None:
    imports = "import io, os, pickle, yaml, numpy as np, pandas as pd\nfrom pathlib import Path\n"
    allowing = spec("numpy", "os", "pandas", "pickle", "yaml", types="from pathlib import PurePath")
    assert rules(check_rules(allowing, imports + with_body(code))) == expected


def test_stdlib_narrows_and_never_widens() -> None:
    source = f"import math\nimport re\nimport os\n{CLAMP}"
    assert [finding.line for finding in check_rules(spec(), source, stdlib=["math", "os"])] == [2, 3]
    assert not PURE_STDLIB & {"os", "time", "random", "asyncio"}


def test_asyncio_comes_with_an_async_signature_but_not_its_io() -> None:
    waiting = spec(signature=f"async {SIGNATURE}")
    assert check_rules(waiting, "import asyncio\nasync " + with_body("await asyncio.sleep(0)")) == []
    assert rules(check_rules(waiting, "import asyncio\nasync " + with_body("asyncio.start_server"))) == ["io"]


UNITS = Spec("lib.units", "specs/lib/units.yaml", functions=(Function("cm", Code("def cm(n: int) -> int")),))
USED = {"lib.units": (UNITS, "_FACTOR = 100\ndef cm(n: int) -> int:\n    return n * _FACTOR\n")}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("from ..units import cm; cm(1)", []),
        ("from .. import units; units.cm(1)", []),
        ("from ..units import cm; cm('1')", ["type-error"]),
        ("from ..units import _FACTOR", ["private-name"]),
        ("from .. import units; units._FACTOR", ["private-name"]),
        ("from .. import units; units.cm = abs", ["monkey-patch"]),
        ("from .units import cm", ["forbidden-import"]),
        ("from lib.units import cm", ["forbidden-import"]),
        ("from ...lib.units import cm", ["forbidden-import"]),
        ("def cm(n): return n", ["redefinition"]),
    ],
)
def test_used_specs(code: str, expected: list[str]) -> None:
    assert rules(check_static(spec(uses="lib.units"), f"{code}\n{CLAMP}", used=USED)) == expected


def test_a_fault_in_a_helper_belongs_to_the_unit_that_needs_it() -> None:
    two = Spec("two", "two.yaml", functions=tuple(Function(n, Code(f"def {n}() -> int")) for n in "ab"))
    source = "def _log(): é = print\ndef _mid(): _log()\ndef a(): return b()\ndef b(): _mid()\nexit()\n"
    assert places(check_rules(two, source)) == [("io", 1, 17, "b"), ("exit", 5, 1, None)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{SIGNATURE}:\n    return lwo\n", ("undefined-name", 2, 12)),
        (f"{SIGNATURE}:\n    if x:\n        return x\n", ("missing-return", 1, 54)),
        (f"{SIGNATURE}:\n    return 'a'\n", ("type-error", 2, 12)),
        (f"{SIGNATURE}:\n    return 'a'  # type: ignore\n", ("type-error", 2, 12)),
        (f"# ty: ignore\n{SIGNATURE}:\n    return 'a'  # ty: ignore\n", ("type-error", 3, 12)),
        (f"from typing import no_type_check as n\n@n\n{SIGNATURE}:\n    return 'a'\n", ("type-error", 4, 12)),
    ],
)
def test_type_errors_cannot_be_silenced(source: str, expected: tuple[str, int, int]) -> None:
    assert places(check_static(spec(), source)) == [(*expected, "clamp")]


def test_syntax_that_may_be_newer_than_speccs_python_names_that_cause() -> None:
    [finding] = check_types(spec(), "def clamp(:", python="3.99")
    assert "cannot read newer syntax" in finding.help and "install specc for Python 3.99" in finding.help


def test_types_follow_the_target_version() -> None:
    source = with_body("import itertools\nitertools.batched([x], 1)")
    assert rules(check_types(spec(), source, python="3.11")) == ["type-error"]
    assert check_types(spec(), source, python="3.12") == []


def test_types_come_from_installed_packages() -> None:
    source = with_body("import absent, hypothesis\nhypothesis.no_such_name")
    assert places(check_types(spec("absent", "hypothesis"), source)) == [("type-error", 3, 5, "clamp")]


def test_the_users_settings_do_not_reach_ty(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    settings = tmp_path / "ty" / "ty.toml"
    settings.parent.mkdir()
    settings.write_text('[rules]\nall = "ignore"\n')
    monkeypatch.chdir(settings.parent)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TY_CONFIG_FILE", str(settings))
    assert rules(check_types(spec(), with_body("lwo"))) == ["undefined-name"]


def test_no_verdict_from_ty_is_an_exception(monkeypatch: pytest.MonkeyPatch) -> None:
    with pytest.raises(TypeCheckerError, match="exit code 2"):
        check_types(spec(), CLAMP, python="3.99")
    monkeypatch.setattr(typecheck, "TIMEOUT", 0.0)
    with pytest.raises(TypeCheckerError, match="did not finish"):
        check_types(spec(), CLAMP)
