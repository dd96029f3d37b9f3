"""A script in the style of ordinary code, through the whole gate."""

from tests.build.samples import build, saying

SPEC = """
types: |
  from typing import Generic, Protocol, TypeVar
  T = TypeVar("T")
  class Sized(Protocol):
      def __len__(self) -> int: ...
classes:
  - signature: class Bag(Generic[T])
    attributes: {items: "list[T]"}
    methods:
      - signature: "def add(self, item: T) -> Bag[T]"
        postconditions: self.items == old.self.items + [item]
      - signature: "def take(self) -> T"
        raises: {IndexError: not self.items}
functions:
  - signature: "def offset(hour: int, name: Sized | int) -> int"
    preconditions: 0 <= hour < 24
    postconditions: result == 9
    examples: ["offset(1, 'a') == 9", "offset(2, 3) == 9"]
"""
CODE = """
import argparse
import logging
import sys
import warnings
from datetime import datetime
from zoneinfo import ZoneInfo

USAGE = "offset HOUR"
log = logging.getLogger(__name__)


class Bag:
    def __init__(self):
        self.items = []
        self._log = logging.getLogger("bag")

    def add(self, item):
        self._log.warning("adding %r", item)
        self.items.append(item)
        return self

    def take(self):
        self._log.debug("taking")
        return self.items.pop()


def offset(hour, name):
    warnings.warn(f"{hour} is old", UserWarning, stacklevel=2)
    try:
        len(hour)
    except TypeError:
        log.exception("no length")
        logging.error("none at all")
    moment = datetime(2024, 1, 1, min(hour, sys.maxsize), tzinfo=ZoneInfo("Asia/Tokyo"))
    return int(moment.strftime("%z")[:3])


def main():
    # This comment goes with the function.
    print(offset(argparse.ArgumentParser(usage=USAGE).parse_args().hour))


if __name__ == "__main__":
    sys.exit(main())
"""


def test_verify_and_adopt_both_accept_it(project):
    project.spec("zones", SPEC)
    project.write("script.py", CODE)
    verified = project.run("verify", "zones", "script.py", "--format", "json")
    assert verified.code == 0, verified.json
    adopted = project.run("adopt", "zones", "script.py", "--format", "json")
    assert adopted.code == 0, adopted.json
    dropped = [each["rule"] for each in adopted.findings if each["rule"].endswith("dropped")]
    assert dropped == ["main-dropped"]
    built = project.read("build/zones.py")
    assert "class Bag(Generic[T])" in built
    assert not any(word in built for word in ("argparse", "USAGE", "main"))


def test_a_model_may_reply_with_a_script(project):
    project.spec("a", """functions: [{signature: "def cap(n: bool) -> int", postconditions: result == n}]""")
    reply = (
        "import logging, os, sys\nlog = logging.getLogger(__name__)\n"
        "def cap(n):\n    log.info('capping')\n    return min(int(n), sys.maxsize)\n"
        "def main():\n    print(cap(bool(os.environ)))\nif __name__ == '__main__':\n    main()\n"
    )
    assert build(project, model=saying(reply)).code == 0
    built = project.read("build/a.py")
    assert "log.info" in built and "environ" not in built
