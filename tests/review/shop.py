"""A small project with something of each kind that a report shows."""

import functools
import shutil

from specc.models import Price
from tests.projects import Project
from tests.scripted import ScriptedModel

AWKWARD = "</script><img src=x> ``` `a | b` @name #1 ::error::x ##[error]y {{ 7 }} &amp; \x1b[31m \u202e"
SHOWN = AWKWARD.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
"""As a reader should see it."""

PRICES = """
description: Prices in whole cents.
types: |
  LIMIT = 10_000
helpers: |
  def is_sorted(xs):
      return xs == sorted(xs, reverse=True)
functions:
  - signature: "def cap(cents: int) -> int"
    description: Keep a price within `LIMIT`.
    preconditions:
      - cents >= 0
    postconditions:
      - result == min(cents, LIMIT)
    examples:
      - cap(5) == 5
  - signature: "def split(cents: int, parts: int) -> list[int]"
    description: Split an amount into nearly equal shares, larger shares first.
    preconditions:
      - cents >= 0
      - parts <= 20
    raises:
      ValueError: parts < 1
    postconditions:
      - sum(result) == cents
      - is_sorted(result)
    examples:
      - split(10, 3) == [4, 3, 3]
      - call: split(10, 0)
        raises: ValueError
    holdout:
      - split(2, 4) == [1, 1, 0, 0]
    skip: [symbolic]
  - signature: "def double(cents: int) -> int"
    examples:
      - double(4) == 8
invariants:
  - for_all: "cents: int"
    given:
      - cents >= 0
    holds: split(cents, 1) == [cents]
  - says: Nobody pays more than their neighbour by more than a cent.
"""
PRICES_CODE = """
def cap(cents: int) -> int:
    return cents if cents < LIMIT else LIMIT

def _share(cents: int, parts: int, index: int) -> int:
    return cents // parts + (index < cents % parts)

def split(cents: int, parts: int) -> list[int]:
    if parts < 1:
        raise ValueError("no parts")
    if cents < 0:
        owed = split(-cents, parts)
        return [-each for each in owed]
    return [_share(cents, parts, index) for index in range(parts)]

def double(cents: int) -> int:
    return 2 * cents
"""
TILL = f"""
description: "A till. {SHOWN}"
classes:
  - signature: class Till
    description: Counts what was paid in.
    attributes:
      total: int
    invariants:
      - self.total >= 0
    methods:
      - signature: "def __init__(self) -> None"
        postconditions:
          - self.total == 0
      - signature: "def pay(self, cents: int) -> None"
        description: Take a payment.
        preconditions:
          - cents >= 0
        inputs:
          cents: st.integers(0, 500)
        postconditions:
          - self.total == old.self.total + cents
    examples:
      - |
        till = Till()
        till.pay(3)
        till.total == 3
"""
TILL_CODE = """
class Till:
    total: int

    def __init__(self) -> None:
        self.total = 0

    def pay(self, cents: int) -> None:
        self.total += cents
"""
UNBUILT = """
functions:
  - signature: "def tax(cents: int) -> int"
    examples:
      - tax(100) == 20
"""
BROKEN = UNBUILT.replace("tax(100) == 20", "tax(100) == rate")


def shop(tmp_path_factory):
    """A copy of the project, which is built once."""
    root = tmp_path_factory.mktemp("copy") / "shop"
    shutil.copytree(_built(tmp_path_factory.getbasetemp()), root)
    return Project(root)


@functools.cache
def _built(folder):
    project = Project(folder / "built-shop")
    project.spec("shop.prices", PRICES)
    project.adopt("shop.prices", PRICES_CODE)
    project.spec("shop.till", TILL)
    replies = (f"```python\n{code}```" for code in (TILL_CODE.replace("+=", "-="), TILL_CODE))
    ran = project.run("build", model=ScriptedModel(*replies, name="<i>model</i>", price=Price(1e-5, 1e-4)))
    assert ran.code == 0, ran.out
    project.spec("shop.tax", UNBUILT)
    project.spec("shop.fees", BROKEN)
    return project.root
