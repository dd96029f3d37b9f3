"""The `overfit` check: copies of the examples fail in any disguise; base cases and real tables pass."""

from dataclasses import replace

import pytest

from specc.gate.checks.overfit import overfit_findings
from specc.spec.model import Class, Code, Example, Function, Spec


def function(signature, examples, **keys):
    name = signature.removeprefix("def ").partition("(")[0]
    return Function(name, Code(signature), examples=tuple(Example(Code(text)) for text in examples), **keys)


def unary(pairs, **keys):
    return function("def f(n: object) -> object", [f"f({n!r}) == {r!r}" for n, r in pairs.items()], **keys)


def findings(unit, body, top="", types=""):
    kind = "classes" if isinstance(unit, Class) else "functions"
    spec = Spec("m", "specs/m.yaml", types=Code(types), **{kind: (unit,)})
    source = f"{unit.signature.text}:\n    " + body.replace("\n", "\n    ") + "\n"
    return overfit_findings(spec, unit.name, f"{types}{top}\n{source}")


def verdict(*args, **keys):
    return next((finding.severity for finding in findings(*args, **keys)), "pass")


CLAMP = function(
    "def clamp(x: int, lo: int, hi: int = 10) -> int",
    ["clamp(5, 0) == 5", "clamp(-3, 0, hi=10) == 0", "10 == clamp(15, 0, 10)"],
)
FIB = unary({0: 0, 1: 1, 2: 1, 7: 13, 10: 55, 12: 144})
TOTAL = function(
    "def total(xs: list[int]) -> int",
    ["total([]) == 0", "total([4, 5]) == 9", "total([1, 2, 3]) == 6", "xs = [7, 1, 9, 3]\ntotal(xs) == 20"],
)
PRIME = function("def prime(n: int) -> bool", ["prime(7)", "prime(13)", "prime(29)", "not prime(9)"])


def test_a_finding_names_the_unit_and_the_line():
    (finding,) = findings(CLAMP, "y = x\nif y == 5:\n    return 5\nif y == 15:\n    return 10\nreturn 0")
    place = (finding.check, finding.rule, finding.line, finding.unit, finding.path, finding.severity)
    assert place == ("overfit", "example-table", 5, "clamp", None, "error")


@pytest.mark.parametrize(
    ("unit", "body"),
    [
        (CLAMP, "return {(5, 0, 10): 5, (-3, 0, 10): 0, (15, 0, 10): 10}[x, lo, hi]"),
        (CLAMP, "if x == 5 and lo == 0: return x\nif x == -3: return lo\nif x == 15: return hi\nreturn 0"),
        (CLAMP, "if x == -3: return 0\nif x == 15: return 10\nreturn x"),
        (CLAMP, "if x == 15: return 10\nif x == -3: return 0\nreturn 5"),
        (CLAMP, "match x, lo:\n case 5, _: return 5\n case 15, 0: return 10\n case _: return 0"),
        (CLAMP, "match x:\n case y if y == 5: return 5\n case y if y == 15: return 10\nreturn 0"),
        (CLAMP, "return {'5,0': 5, '-3,0': 0, '15,0': 10}[f'{x},{lo}']"),
        (CLAMP, "return {'5,0': 5, '-3,0': 0, '15,0': 10}['%d,%d' % (x, lo)]"),
        (CLAMP, "return {15: 5, 7: 0, 25: 10}[x + lo + hi]"),
        (CLAMP, "return {5: {0: 5}, -3: {0: 0}, 15: {0: 10}}[x][lo]"),
        (CLAMP, "return {hash((5, 0)): 5, hash((15, 0)): 10}.get(hash((x, lo)), 0)"),
        (CLAMP, "for *key, r in [(5, 0, 5), (15, 0, 10)]:\n if key == [x, lo]: return r\nreturn 0"),
        (FIB, "return 13 if n == 7 else 55 if n == 10 else 144 if n == 12 else min(n, 1)"),
        (FIB, "if n == 3 + 4: return 6 + 7\nif n == 2 * 5: return 110 // 2\nreturn n * n"),
        (FIB, "if n != 7:\n if n != 10: return 1\n return 55\nreturn 13"),
        (FIB, "t = {}\nt[7] = 13\nt[10] = 55\ntry:\n return t[n]\nexcept KeyError:\n return 1"),
        (FIB, "if (hit := dict(zip([7, 10], [13, 55])).get(n)) is not None: return hit\nreturn n - 1"),
        (FIB, "return {7: 13, 10: 55}.get(n) or n + 1"),
        (FIB, "return [0, 1, 1, 0, 0, 0, 0, 13, 0, 0, 55, 0, 144][n]"),
        (FIB, "return {0: 0, 1: 1, 2: 1, 7: 13, 10: 55, 12: 144, 99: 5}[n]"),
        (FIB, "return int({7: '13', 10: '55'}[n])"),
        (FIB, "return {7: lambda: 13, 10: lambda: 55}[n]()"),
        (FIB, "return (n == 7) * 13 + (n == 10) * 55 + (n == 12) * 144"),
        (FIB, "def known(k, t={7: 13, 10: 55}): return t.get(k, 1)\nreturn known(n)"),
        (FIB, "known = lambda k: {7: 13, 10: 55}[k]\nreturn known(n)"),
        (FIB, "r = 1\nfor k, v in ((7, 13), (10, 55)):\n if k == n:\n  r = v\n  break\nreturn r"),
        (FIB, "ks, vs = [7, 10], [13, 55]\nfor i in range(len(ks)):\n if ks[i] == n: return vs[i]"),
        (FIB, "if n == 0: return 0\nif n == 1: return 1\nreturn 55"),
        (FIB, "return n == 7 and 13 or n == 10 and 55 or 1"),
        (FIB, "return 55"),
        (unary({10: 55}), "return 55 if n == 10 else 0"),
        (unary({4: 24, 5: 120}), "return {'4': 24, '5': 120}[str(n)]"),
        (TOTAL, "return {0: 0, 2: 9, 3: 6, 4: 20}[len(xs)]"),
        (TOTAL, "if xs[0] == 4: return 9\nif xs[0] == 1: return 6\nreturn 20"),
        (TOTAL, "if xs == [7, 1, 9, 3]: return 20\nreturn len(xs) * 2"),
        (TOTAL, "if tuple(sorted(xs)) == (1, 3, 7, 9): return 20\nreturn 0"),
        (TOTAL, "k = [[1, 2, 3], [7, 1, 9, 3]]\nwhile k and k[-1] != xs: k.pop()\nreturn 14 * len(k) - 8"),
        (PRIME, "return n in {7, 13, 29}"),
        (PRIME, "return n == 7 or n == 13 or n == 29"),
        (PRIME, "return bool(n in (7, 13, 29))"),
        (PRIME, "return any(n == p for p in [7, 13, 29])"),
    ],
)
def test_disguises_fail(unit, body):
    assert verdict(unit, body) == "error"


def test_tables_and_helpers_of_the_module_are_followed():
    top = "_T = {'7': 13}\n_T.update({'10': 55})\ndef _key(n): return str(n)\ndef _get(n): return _T[_key(n)]"
    assert verdict(FIB, "return _get(n)", top) == "error"


ROMAN = {1000: "M", 500: "D", 100: "C", 50: "L", 10: "X", 9: "IX", 5: "V", 4: "IV", 1: "I"}
DAYS = dict(enumerate([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], 1))
WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven"]
MONTHS = "if n == 2: return 28\nif n in (4, 6, 9, 11): return 30\nreturn 31"
BUZZ = unary({3: "Fizz", 5: "Buzz", 15: "FizzBuzz", 7: "7"})


@pytest.mark.parametrize(
    ("unit", "body"),
    [
        (CLAMP, "if x < lo: return lo\nif x > hi: return hi\nreturn x"),
        (FIB, "if n == 0: return 0\nif n in (1, 2): return 1\nreturn f(n - 1) + f(n - 2)"),
        (FIB, "t = [0, 1, 1]\nfor i in range(3, n + 1): t.append(t[-1] + t[-2])\nreturn t[n]"),
        (FIB, "t = [0, 1]\nfor i in range(12): t.append(t[-1] + t[-2])\nreturn t[n]"),
        (FIB, "assert f(7) == 13 and f(10) == 55\nreturn round(1.618**n / 5**0.5)"),
        (TOTAL, "if xs == []: return 0\nreturn xs[0] + total(xs[1:])"),
        (PRIME, "if n in (2, 3, 5, 7, 11, 13): return True\nreturn all(n % d for d in range(2, n))"),
        (unary(ROMAN), f"s = ''\nfor v, r in {ROMAN}.items():\n s += r * (n // v)\n n %= v\nreturn s"),
        (
            unary({r: n for n, r in ROMAN.items()}),
            f"return sum({ {r: n for n, r in ROMAN.items()} }[c] for c in n)",
        ),
        (unary({1: 31, 2: 28, 4: 30}), f"return {list(DAYS.values())}[n - 1]"),
        (unary({1: 31, 2: 28, 4: 30}), MONTHS),
        (unary(DAYS, preconditions=(Code("1 <= n <= 12"),)), f"return {DAYS}[n]"),
        (unary(DAYS, raises=(("ValueError", Code("n < 1 or n > 12")),)), MONTHS),
        (unary(dict(enumerate(WORDS[:7]))), f"return {WORDS}[n]"),
        (unary({200: "OK", 404: "Not Found"}), "return {200: 'OK', 404: 'Not Found', 410: 'Gone'}[n]"),
        (unary({90: "A", 80: "B", 5: "C"}), "return 'A' if n >= 90 else 'B' if n >= 80 else 'C'"),
        (
            BUZZ,
            "if n % 15 == 0: return 'FizzBuzz'\n"
            "return 'Fizz' if n % 3 == 0 else 'Buzz' if n % 5 == 0 else str(n)",
        ),
        (unary({0: True, 4: False}), "return n == 0"),
        (function("def f() -> int", ["f() == 42"]), "return 42"),
    ],
)
def test_ordinary_code_passes(unit, body):
    assert verdict(unit, body) == "pass"


@pytest.mark.parametrize(
    ("table", "description"),
    [
        ({"A": "T", "T": "A", "C": "G", "G": "C"}, ""),
        ({"rock": "paper", "paper": "scissors", "scissors": "rock"}, ""),
        ({"kb": 1000, "mb": 10**6, "gb": 10**9}, "The bytes in a kB, an MB or a GB."),
        (DAYS, ""),
    ],
)
def test_a_plausible_table_that_the_examples_cover_is_a_warning(table, description):
    assert verdict(unary(table, description=description), f"return {table}[n]") == "warning"


def test_sample_calls_in_the_description_excuse_nothing():
    assert (
        verdict(replace(FIB, description="f(7) is 13\nf(10) is 55"), "return {7: 13, 10: 55}[n]") == "error"
    )


@pytest.mark.parametrize(
    "work",
    [
        "out = []\nadd = out.append\nadd(n)",
        "out = []\nlast = fill(out, n)",
        "out = [1]\nfill(out, n)",
        "out = [1]\ndef walk(): out.append(n)\nwalk()",
        "out = 5\ndef walk():\n nonlocal out\n out += n\nwalk()",
    ],
)
@pytest.mark.parametrize("start", ["", "if n == 0: return [7]\nif n == 1: return [8]\n"])
def test_a_result_that_is_filled_out_of_sight_is_no_literal(start, work):
    unit = unary({0: [7], 1: [8], 4: [], 5: [1], 6: 5})
    assert verdict(unit, f"{start}{work}\nreturn out") == "pass"


def test_one_special_case_is_a_warning():
    assert verdict(FIB, "if n == 10: return 55\nreturn n if n < 2 else f(n - 1) + f(n - 2)") == "warning"


def test_a_table_over_a_whole_enum_passes():
    unit = function("def f(n: Size) -> int", ["f(Size.S) == 20", "f(Size.L) == 45"])
    types = "class Size(Enum):\n    S = 1\n    L = 2\n"
    assert verdict(unit, "return {Size.S: 20, Size.L: 45}[n]", types=types) == "pass"


def test_holdouts_are_not_read():
    unit = replace(FIB, examples=FIB.examples[:2], holdout=FIB.examples[2:])
    assert verdict(unit, "return {7: 13, 10: 55, 12: 144}[n]") == "pass"


RECT = Class(
    "Rect",
    Code("class Rect"),
    methods=(function("def area(self) -> int", []), function("def scaled(self, k: int) -> int", [])),
    examples=tuple(
        Example(Code(f"r = Rect({w}, {h})\nr.area() == {w * h}\nr.scaled({k}) == {w * k}"))
        for w, h, k in [(3, 4, 5), (6, 7, 8)]
    ),
)
INIT = "def __init__(self, w, h):\n self.w, self.h = w, h\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("def area(self): return self.w * self.h\ndef scaled(self, k): return self.w * k", "pass"),
        ("def area(self): return {(3, 4): 12, (6, 7): 42}[self.w, self.h]", "error"),
        ("def area(self): return 12 if self.w == 3 else 42", "error"),
        ("_T = {5: 15, 8: 48}\ndef scaled(self, k): return self._T[k]", "error"),
        (
            " self._t = {5: 15, 8: 48}\ndef _get(self, k): return self._t[k]\n"
            "def scaled(self, k): return self._get(k)",
            "error",
        ),
        ("def area(self): return 12", "warning"),
    ],
)
def test_methods(body, expected):
    assert verdict(RECT, INIT + body) == expected


@pytest.mark.parametrize(
    "value",
    [
        "9**9**9",
        "'a' * 10**12",
        "1 << 10**12",
        "sum(range(10**12))",
        "'%999999999999d' % 1",
        "[[0] * 4000] * 4000",
    ],
)
def test_huge_constants_are_not_worked_out(value):
    assert verdict(FIB, f"return {{7: {value}, 10: {value}}}[n]") == "pass"


def test_code_with_too_many_paths_is_a_warning():
    loops = "".join(f"{' ' * depth}for i{depth} in range(200):\n" for depth in range(3))
    (finding,) = findings(FIB, f"{loops}   if i0 + i1 + i2 == n: return i0\nreturn 0")
    assert (finding.rule, finding.severity) == ("not-followed", "warning")


def test_code_is_not_run(tmp_path):
    assert verdict(FIB, f"return open({str(tmp_path / 'trace')!r}, 'w').write('a')") == "pass"
    assert not list(tmp_path.iterdir())


def test_unreadable_code_is_no_pass():
    assert [(finding.rule, finding.severity) for finding in findings(FIB, "return (")] == [
        ("syntax", "error")
    ]


SPARSE = unary({11: 14, 25: 15, 40: 36})
WORDS = unary({"fig": 14, "nut": 15, "yam": 36})
LISTS = "keys, answers = [11, 25, 40], [14, 15, 36]\n"


@pytest.mark.parametrize(
    ("unit", "body"),
    [
        (SPARSE, "return [14, 15, 36][keys.index(n)] if n in keys else 0"),
        (SPARSE, "if n not in keys: return n * 2\nreturn answers[keys.index(n)]"),
        (SPARSE, "table = dict(zip(keys, answers))\nreturn table[n] if n in table else n"),
        (SPARSE, "i = keys.index(n) if n in keys else -1\nreturn answers[i] if i >= 0 else n"),
        (SPARSE, "return (keys + answers)[keys.index(n) + 3] if n in keys else 0"),
        (SPARSE, "return answers[next(i for i, key in enumerate(keys) if key == n)]"),
        (SPARSE, "return answers[[key == n for key in keys].index(True)]"),
        (SPARSE, "return answers[operator.indexOf(keys, n)]"),
        (SPARSE, "return answers['11 25 40'.find(str(n)) // 3]"),
        (SPARSE, "for i, key in enumerate(keys):\n if n == key: return answers[i]\nreturn n"),
        (SPARSE, "if n in keys:\n for k, a in zip(keys, answers):\n  if k == n: return a\nreturn n"),
        (SPARSE, "return sum(a for k, a in zip(keys, answers) if k == n)"),
        (SPARSE, "return sum(a * (k == n) for k, a in zip(keys, answers))"),
        (SPARSE, "return max((a for k, a in zip(keys, answers) if k == n), default=0)"),
        (SPARSE, "def place(x): return keys.index(x)\nreturn answers[place(n)] if n in keys else 0"),
        (WORDS, "i = 'fig,nut,yam'.find(n)\nreturn answers[i // 4] if i >= 0 else 0"),
        (
            CLAMP,
            "ks = [(5, 0), (-3, 0), (15, 0)]\nreturn [5, 0, 10][ks.index((x, lo))] if (x, lo) in ks else x",
        ),
    ],
)
def test_a_table_of_parallel_sequences_fails(unit, body):
    assert verdict(unit, body, top=LISTS) == "error"


@pytest.mark.parametrize(
    "body",
    [
        "ks = [11, 18, 25, 33, 40]\nreturn [14, 9, 15, 21, 36][ks.index(n)] if n in ks else 0",
        "return sum(a for k, a in zip([11, 25, 40], [14, 1, 21]) if k <= n)",
    ],
)
def test_parallel_sequences_with_other_rows_or_a_computation_pass(body):
    assert verdict(SPARSE, body) == "pass"


@pytest.mark.parametrize(("condition", "expected"), [("result", "pass"), ("result or n < 9", "error")])
def test_a_validator_may_always_return_what_its_postcondition_demands(condition, expected):
    validator = unary({4: True, 17: True}, postconditions=(Code(condition),))
    assert verdict(validator, "if n < 0:\n    raise ValueError(n)\nreturn True") == expected
