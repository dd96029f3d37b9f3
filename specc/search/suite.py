"""The entry point of the generated tests."""

import contextlib
import importlib.util
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from specc.contracts.examples import check_examples
from specc.contracts.exceptions import CheckFailure
from specc.contracts.lowered import Module, with_used
from specc.contracts.session import Session
from specc.search.engine import Budget, Search
from specc.search.replay.checks import replay
from specc.search.seeds import Seeds
from specc.search.targets import targets_of


class Suite:
    """Checks the modules under `root`, or the installed ones if they are not there."""

    def __init__(self, spec: Module, root: Path, budget: Budget) -> None:
        self._spec = spec
        self._root = root
        self._budget = budget

    def examples(self, key: str = "examples") -> int:
        """Run the `examples` or the `holdout`, and return how many there are."""
        with _as_failure():
            return check_examples(self._session(), key)

    def search(self, target: str, past: Sequence[str] = (), fatal: Mapping[str, str] | None = None) -> int:
        """Look for an input that breaks a contract, and return how many were tried.

        Generated tests pass the counterexamples as `past`, and the crashing inputs as `fatal`.
        """
        with _as_failure():
            session = self._session()
            search = Search(targets_of(session)[target], Seeds(session).cases, self._budget, past, fatal)
            search.run()
            replay(search, fatal)
            return search.tried

    def _session(self) -> Session:
        return Session(self._spec, {name: self._source(name) for name in load_order(self._spec)})

    def _source(self, name: str) -> str:
        path = self._root.joinpath(*name.split(".")).with_suffix(".py")
        if not path.exists() and (found := importlib.util.find_spec(name)) and found.origin:
            path = Path(found.origin)
        return importlib.util.decode_source(path.read_bytes())


def load_order(spec: Module) -> list[str]:
    """The names of all the specs that `spec` uses, and then its own."""
    return [module.name for module in with_used(spec)]


@contextlib.contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except CheckFailure as failure:
        lines = [failure.message, failure.help, failure.call and f"To reproduce it:\n{failure.call}"]
        raise AssertionError("\n".join(filter(None, lines))) from None
