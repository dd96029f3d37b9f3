"""The grammar of the programs that `bench.proofs` generates.

Each form is an expression. In it, `I` stands for any int, `N` for a small int, `B` for a bool, `S` for a
string, `L` for a list of ints, `T` for a tuple of ints, `D` for a dict of ints, `Z` for a set of ints,
`R` for the arguments of a range, and `A` for any of the values.
"""

# fmt: off
FORMS = {
    "I": [
        "I + I", "I - I", "I * I", "I // I", "I % I", "-I", "+I", "~I", "I ** 2", "I ** 3", "N ** N",
        "I << N", "I >> N", "I << 3", "I >> 2", "I & I", "I | I", "I ^ I", "I & 7", "I & 255", "I & -2",
        "I | 1", "I ^ 1", "I // -3", "I % -3", "I // 4", "I % 4", "7 // I", "-7 % I", "I and I", "I or I",
        "I if B else I", "I + B", "B + B", "B * I", "B - B", "-B", "+B", "~B", "B // B", "I % B", "B ** 2",
        "B << N", "B & I", "abs(I)", "abs(B)", "divmod(I, I)[0]", "divmod(I, I)[1]", "divmod(I, -3)[1]",
        "divmod(B, I)[0]", "int(I)", "int(B)", "int(S)", "int(S, 16)", "int(S, 2)", "int(str(I))",
        "int(I / I)", "int(float(I))", "len(S)", "len(L)", "len(T)", "len(D)", "len(Z)", "max(I, I)",
        "min(I, I, I)", "max(L)", "min(T)", "max(B, I)", "min(I, B)", "max(L, default=I)", "max(L, key=abs)",
        "min(L, key=lambda n: -n)", "max(Z)", "max(Z, key=lambda n: n % 2)", "max(D)", "sum(L)", "sum(T, I)",
        "sum([B, B])", "sum(Z)", "sum(n for n in L if n > I)", "sum(n for n in range(R))", "L[N]", "T[N]",
        "L[B]", "L[-1]", "D[I]", "D.get(I, I)", "D.pop(I, I)", "D.setdefault(I, I)", "L.pop()", "L.pop(N)",
        "Z.pop()", "L.count(I)", "L.index(I)", "L.index(I, N)", "T.count(I)", "T.index(I)",
        "T.index(I, N, N)", "S.count(S)", "S.count(S, N)", "S.count(S, N, N)", "S.find(S)", "S.find(S, N)",
        "S.find(S, N, N)", "S.index(S)", "S.index(S, N)", "S.index(S, N, N)", "{S: I, S: I}[S]",
        "{'a': I, '': I}.get(S, I)", "{B: I, 1: I}[B]", "(lambda n, m=I: n - m)(I)", "Point(I, I).x",
        "Point(I, I).total", "Point.of(I).y", "Point.twice(I)", "Child(I).size()", "Pair(I, S)[0]",
        "Pair(I, S).number", "Colour(N).value", "Level(N) + I", "matched(I)", "matched(S)", "matched(L)",
        "matched(T)", "matched(D)", "matched(B)", "countdown(N)", "accumulate(I, L)", "I + Offset(I)",
        "sum([Offset(I)], I)", "S * Offset(I)", "replace(Point(I, I), x=I).x", "[7, 8][B]",
        "astuple(Point(I, I))[N]", "{0: 1, 1: 2, 8: 3}[I]", "(4, 5, 6)[N]", "[1, True, 0].count(B)", "B >> N",
    ],
    "B": [
        "I == I", "I != I", "I < I", "I <= I", "I > I >= I", "I == B", "B < B", "B == B", "S == S", "S != S",
        "S < S", "S <= S", "S > S", "S >= S", "L == L", "L < L", "L >= L", "T == T", "T <= T", "T > T",
        "D == D", "Z == Z", "Z <= Z", "Z < Z", "Z >= Z", "A == A", "A != A", "not A", "bool(A)", "B and B",
        "B or B", "B & B", "B | B", "B ^ B", "B is True", "B is not False", "I is True", "A is None",
        "I in L", "B in L", "I not in T", "I in D", "B in D", "I in Z", "B in Z", "S in S", "S not in S",
        "S in (S, S)", "S in {S, S}", "S in {'a', 'ab'}", "I in {0, 1, 8}", "I in range(R)", "B in range(R)",
        "S.startswith(S)", "S.endswith(S)", "S.startswith(S, N)", "S.endswith(S, N)", "S.startswith(S, N, N)",
        "S.endswith(S, N, N)", "S.startswith((S, S))", "S.endswith((S, S))", "all(L)", "any(T)",
        "all(n > I for n in L)", "any(c == S for c in S)", "all(S)", "isinstance(A, int)",
        "isinstance(A, bool)", "isinstance(A, object)", "isinstance(A, (str, tuple))",
        "isinstance(A, list | dict)", "isinstance(Z, frozenset)", "type(A) is int", "type(A) is bool",
        "type(A) == type(A)", "type(A) in (str, list)", "type(Z) is set", "Z.isdisjoint(L)", "Z.issubset(L)",
        "Point(I, I) == Point(I, I)", "Point(I, I) < Point(I, I)", "Point(I, I) in {Point(0, 1)}",
        "Pair(I, S) == (I, S)", "Colour(N) is Colour.RED", "I == Level.LOW", "I < Level.HIGH",
        "S == Word.ONE", "I / I > 0.5", "float(I) == I", "I < 0.5", "I == 1.0", "I * 0.1 == 0.3",
        "I + 0.5 > I", "float(S) > 0", "D.keys() == D.keys()", "(I, I) in D.items()", "I in D.values()",
        "isinstance(A, Sequence)", "isinstance(A, Hashable)", "isinstance(A, Mapping)",
        "isinstance(A, Iterable)", "I < Offset(I)", "I == Offset(I)", "S == Offset(I)", "B is False",
        "(B & B) is True", "type(B | B) is bool", "S in 'aba'", "'a' in S", "'' in S", "I in (0, 1, 8)",
        "S in {'a': 1}", "B in {0, 2}", "'aba'.startswith(S, N)",
    ],
    "S": [
        "S + S", "S * N", "N * S", "S * 2", "S * -1", "S * B", "S[N]", "S[B]", "S[-1]", "S[N:]", "S[:N]",
        "S[N:N]", "S[1:-1]", "S[-2:]", "S[2:1]", "S[::-1]", "S[::2]", "S[N:N:N]", "S[N::-1]", "S[:N:-1]",
        "S or S", "S and S", "S if B else S", "str(I)", "str(B)", "str(A)", "f'{I}'", "f'{A}'", "f'{A!r}'",
        "f'{I:03d}'", "f'{I:x}'", "f'{I:+}'", "f'{I:,}'", "f'{S:>3}'", "f'{B:d}'", "f'{S}-{I}'", "'%d' % I",
        "'%s' % S", "'%r' % S", "S.join(S)", "S.join([S, S])", "S.join(str(n) for n in L)", "S.join(())",
        "''.join(reversed(S))", "''.join(sorted(S))", "''.join(c for c in S if c != S)", "max(S)",
        "min(S, S)", "max(S, S, key=len)", "[S, S][N]", "Pair(I, S).text", "Colour(N).name", "Word(S).value",
        "type(A).__name__", "str(Z)", "'aba'[N]", "'aba'[N:N]", "'ab' * N", "'-'.join(S)", "S + 'a'",
        "(S + S)[N:N]", "(S + S)[N]", "S[N:][N:N]", "S[::-1][N:N]", "S[N:] + S[:N]", "f'{B}'",
        "f'{Level(N)}'", "f'{S!s:{N}}'", "'%s%s' % (I, B)",
    ],
    "L": [
        "[I, I]", "[I, I, I]", "[I]", "L + L", "L * N", "L * 2", "L[N:]", "L[:N]", "L[N:N]", "L[::-1]",
        "L[N:N:N]", "[*L, I]", "[*T]", "[*Z]", "[*D]", "list(T)", "list(Z)", "list(D)", "list(D.keys())",
        "list(D.values())", "list(D.keys() - L)", "list(D.keys() & L)", "list(reversed(L))",
        "list(reversed(T))", "list(reversed(D))", "sorted(L)", "sorted(T, reverse=B)", "sorted(L, key=abs)",
        "sorted(L, key=abs, reverse=True)", "sorted(Z)", "sorted(D)", "[n + I for n in L if n != I]",
        "[n for n in range(R)]", "[n for n in Z]", "[n - m for n, m in zip(L, T)]",
        "[n - m for n, m in zip(L, T, strict=True)]", "[n * m for n, m in enumerate(L, I)]",
        "[n for n, c in enumerate(S) if c == S]", "[len(c) for c in S]", "[n - m for n, m in D.items()]",
        "[n for n in L for m in T if n < m]", "L.copy()", "L or L", "inserted(L, N, I)", "removed(L, I)",
        "assigned(L, N, I)", "spliced(L, N, N, L)", "deleted(L, N)", "extended(L, T)", "turned(L)",
        "aliased(L, I)", "unpacked(L)", "list(evens(L))",
    ],
    "T": [
        "(I, I)", "(I,)", "(I, I, I)", "T + T", "T * N", "T[N:]", "T[N:N]", "T[::-1]", "tuple(L)", "tuple(Z)",
        "(*L, *T)", "divmod(I, I)", "max(T, T)", "min([T, T])", "D.popitem()", "sorted([T, T])[0]",
        "gathered(*L)",
    ],
    "D": [
        "{I: I}", "{I: I, I: I}", "{I: I, I: I, I: I}", "{0: I, 1: I}", "dict(zip(L, T))",
        "dict([(I, I), (I, I)])", "dict(enumerate(L))", "dict(D)", "dict.fromkeys(L, I)", "{n: I for n in L}",
        "{**D, I: I}", "{**D, **D}", "D | D", "D.copy()", "stored(D, I, I)", "deleted(D, I)", "updated(D, D)",
        "tallied(L)", "moved(D, I)",
    ],
    "Z": [
        "{I, I}", "{I, I, I}", "set(L)", "set(T)", "frozenset(L)", "{n for n in L}", "{*L, I}", "Z | Z",
        "Z & Z", "Z - Z", "Z ^ Z", "Z.union(L)", "Z.intersection(L)", "Z.difference(T)",
    ],
    "R": ["N", "N, N", "N, N, N", "N, 5, 2", "3, N, -1", "N, N, -2"],
}

LITERALS = {
    "I": [0, 1, -1, 2, 3, -3, 7, 8, 9, -8, 10, 16, 255, -256, 2**31, 2**53 + 1, -(2**64), 10**20],
    "N": [0, 1, -1, 2, -2, 3, -3, 5, -5],
    "B": [True, False],
    "S": [
        "", "", "a", "a", "b", "aa", "ab", "aba", "aaa", "A", " ", "1", "-1", "+1", "01", " 1", "1_0", "\n",
        "\0", "é", "٣", "\U0001f600", "\ud800",
    ],
}
# fmt: on

DEFINITIONS = """
@dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int
    @property
    def total(self):
        return self.x + self.y
    @classmethod
    def of(cls, n):
        return cls(n, -n)
    @staticmethod
    def twice(n):
        return 2 * n

class Child(Parent):
    def __init__(self, n):
        super().__init__(n + 1)
    def size(self):
        return super().size() * 2

class Offset:
    def __init__(self, n):
        self.n = n
    def __radd__(self, other):
        return other - self.n
    def __rmul__(self, other):
        return self.n
    def __gt__(self, other):
        return self.n > 0
    def __eq__(self, other):
        return self.n > 0

class Pair(NamedTuple):
    number: int
    text: str

class Colour(Enum):
    RED = 1
    BLUE = 2

class Level(IntEnum):
    LOW = 0
    HIGH = 3

class Word(str, Enum):
    ONE = "a"
    TWO = "ab"

def matched(value):
    match value:
        case 0 | -1 | "a":
            return 1
        case 1 | "":
            return 2
        case [first, *rest] if first > 0:
            return len(rest)
        case [_, last]:
            return last
        case {0: found}:
            return found
    return -1

def countdown(n):
    total = 0
    while (n := n - 1) > 0:
        if n == 3:
            break
        total += n
    else:
        total -= 1
    return total

def accumulate(total, items):
    for item in items:
        total *= 2
        total -= item
        total //= 3
    return total

def inserted(items, index, item):
    items.insert(index, item)
    return items

def removed(items, item):
    items.remove(item)
    return items

def assigned(items, index, item):
    items[index] = item
    return items

def spliced(items, start, stop, others):
    items[start:stop] = others
    return items

def deleted(items, index):
    del items[index]
    return items

def extended(items, others):
    items.extend(others)
    items.append(len(items))
    return items

def turned(items):
    items.sort(key=abs)
    items.reverse()
    return items

def aliased(items, item):
    other = items
    other += [item]
    return items

def unpacked(items):
    first, *middle, last = items
    return [last, first, *middle]

def evens(items):
    for item in items:
        if item % 2 == 0:
            yield item

def gathered(first=0, *rest):
    return (*rest, first)

def stored(table, key, value):
    table[key] = value
    return table

def updated(table, other):
    table.update(other)
    return table

def tallied(items):
    counts = {}
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    return counts

def moved(table, key):
    table[key] = table.pop(key, 0)
    return table
""".strip().split("\n\n")
"""The functions and classes that the forms name. A program holds only those that it uses."""

PRELUDE = """
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from enum import Enum, IntEnum
from typing import NamedTuple

class Parent:
    def __init__(self, n):
        self.n = n
    def size(self):
        return self.n
"""
