"""Runs a spec's Python against stand-ins, and lists its faults."""

import builtins
import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.functions import Contract
from specc.contracts.examples import EXAMPLE_SECONDS, examples_of
from specc.contracts.exceptions import CheckFailure, InvalidInput, InvalidSpec, ResourceExhausted
from specc.contracts.execution.meter import EXAMPLE_STEPS, Meter
from specc.contracts.lowered import Example
from specc.contracts.session import Session
from specc.contracts.values.copying import ReplayIterator
from specc.contracts.values.plans import Case, walk_plan
from specc.jobs.child.common import Answer, Payload, described, job, lowered_spec
from specc.jobs.child.lint.consistency import contradictions, disagree
from specc.jobs.child.lint.domains import parameter_faults, try_conditions
from specc.jobs.child.lint.example_claims import Claim, Reading
from specc.jobs.child.lint.stubs import MISSING, Unknown, is_known, lacks_member, unknown
from specc.sandbox import Channel
from specc.search.targets import targets_of

LOAD_SECONDS = 10
SIZES = (8, 64, 512)
"""A complexity call has to work at one of these."""


@job
def faults(payload: Payload, channel: Channel, answer: Answer) -> None:
    """The payload's `sources` are stand-ins."""
    loader = _Loader(payload, channel)
    session = loader.load()
    answer["faults"] = _Inquiry(session, payload, channel).faults() if session else loader.faults


class _Loader:
    """The stand-ins and the helpers call `__at__` before each statement."""

    def __init__(self, payload: Payload, channel: Channel) -> None:
        self.faults: list[Answer] = []
        self._payload = payload
        self._channel = channel
        self._spec = lowered_spec(payload["spec"])
        self._place = (self._spec.name, "types", 1)
        vars(builtins).update(__at__=self._at, __unknown__=unknown)

    def load(self) -> Session | None:
        try:
            with Meter().clock(LOAD_SECONDS, kill=True):
                sources = dict(self._payload["sources"])
                return Session(self._spec, sources, effects=self._channel.attempts, note=self._channel.note)
        except CheckFailure as problem:
            self._blame(problem)
        except ResourceExhausted:
            self._blame(InvalidSpec("spec-raised", "this does not finish"))
        except (Unknown, InvalidInput):
            pass
        return None

    def _at(self, module: str, clause: str, line: int) -> None:
        self._place = (module, clause, line)
        self._channel.note(note := f"loading {module} {clause} {line}")
        if how := self._payload["fatal"].get(note):
            raise InvalidSpec("spec-raised", f"this {_death(how)}")

    def _blame(self, problem: CheckFailure) -> None:
        """A spec that this one uses answers for itself."""
        module, clause, line = self._place
        if problem.rule in ("bad-default", "not-an-exception"):
            units = [cls.name for cls in self._spec.classes] + [each.name for each in self._spec.functions]
            if re.split("[./]", problem.clause or "")[0] in units:
                self.faults.append(described(problem.with_help("correct it, or what it names in `types`")))
        elif module == self._spec.name and not lacks_member(problem):
            message = re.sub(r"^(importing \S+|this|the code)", f"`{clause}`", problem.message)
            help = "correct this statement: it runs on import, so it must finish and change nothing outside"
            self.faults.append(
                {**described(InvalidSpec("spec-raised", message, clause).with_help(help)), "line": line}
            )


class _Inquiry:
    def __init__(self, session: Session, payload: Payload, channel: Channel) -> None:
        self._session = session
        self._payload = payload
        self._channel = channel
        self._found: dict[tuple[str | None, str, str], CheckFailure] = {}
        self._claims: list[tuple[str, Example, Claim]] = []
        self._seeds: defaultdict[str, list[Case]] = defaultdict(list)
        self._exemplified: set[str] = set()
        """The words in the examples that may be valid."""
        for contract in session.contracts.values():
            contract.function = unknown

    def faults(self) -> list[Answer]:
        session, spec = self._session, self._session.spec
        for id, example in [*examples_of(spec), *examples_of(spec, "holdout")]:
            with self._trying(id, example.code):
                self._example(id, example)
        self._compare()
        contracts = [
            *(each for cls in session.scope.classes for each in cls.methods),
            *session.scope.functions,
        ]
        for contract in contracts:
            if contract.spec.complexity:
                with self._trying(f"{contract.name}/complexity", None):
                    self._complexity(contract, contract.spec.complexity.call)
        for law in spec.laws:
            with self._trying(law.name, None):
                self._domain(targets_of(session)[law.name].domain)
        for contract in contracts:
            with self._trying(contract.name, None):
                self._domain(contract)
        return [{**described(problem), "in_spec": True} for problem in self._found.values()]

    @contextlib.contextmanager
    def _trying(self, id: str, call: str | None) -> Iterator[None]:
        """Whatever goes wrong here is a fault of the clause `id`, unless it names another."""
        run, note = self._session.run, f"trying {id}"
        self._channel.note(note)
        run.steps = EXAMPLE_STEPS
        run.meter.grant(EXAMPLE_STEPS)
        try:
            with run.meter.clock(EXAMPLE_SECONDS, kill=True):
                yield
        except Unknown:
            pass
        except CheckFailure as problem:
            self._add(problem, id, call)
        except ResourceExhausted as why:
            fault = InvalidSpec("too-expensive", f"the spec's own Python ran out of {why.resource} on this")
            self._add(
                fault.with_help("use smaller values, or make the helpers that it needs finish"), id, call
            )
        except Exception as error:
            self._add(self._raised(error), id, call)

    def _survive(self, id: str) -> None:
        """Raise what ended an earlier process here."""
        if how := self._payload["fatal"].get(f"trying {id}"):
            raise InvalidSpec("spec-raised", f"the spec's own Python {_death(how)} on this")

    def _add(self, problem: CheckFailure, id: str, call: str | None) -> None:
        """A condition that is at fault is reported once, with the first call that shows it."""
        if not lacks_member(problem):
            problem.clause, problem.call = problem.clause or id, problem.call or call
            problem.help = problem.help or "correct it, or the helper that it calls"
            detail = problem.message if problem.rule in ("no-strategy", "against-postcondition") else ""
            self._found.setdefault((problem.clause, problem.rule, detail), problem)

    def _raised(self, error: BaseException) -> CheckFailure:
        return InvalidSpec(
            "spec-raised", f"this raises {self._session.run.show(error)}, whatever the code is"
        )

    def _outside(self, dropped: InvalidInput, what: str) -> CheckFailure:
        clauses = (each for contract in self._session.contracts.values() for each in contract.preconditions)
        text = next(each.text for each in clauses if each.id == dropped.clause)
        return InvalidSpec("outside-preconditions", f"this {what} breaks the precondition {text}")

    def _example(self, id: str, example: Example) -> None:
        self._survive(id)
        reading = Reading(self._session, example.code)
        expected: Any = eval(example.raises, self._session.scope.namespace) if example.raises else ()
        try:
            reading.follow()
        except InvalidInput as dropped:
            fault = self._outside(dropped, "example")
            raise fault.with_help("change the example, or move the condition to `raises`") from None
        except expected:
            return
        except SystemExit as error:
            raise self._raised(error) from None
        claims = reading.claims
        if "/examples/" in id:
            self._exemplified.update(re.findall(r"\w+", example.code))
            for claim in claims:
                self._keep_seed(claim)
        if example.raises:  # any call could be the one that raises, and so could what is done with a result
            claims = [reading.last] if reading.blind == 1 and reading.last else []
        for claim in claims:
            claim.raises = expected or None
            for problem in contradictions(claim, self._session.spec.helpers):
                self._add(problem, id, example.code)
            self._claims += [(id, example, claim)] * (not example.raises)

    def _keep_seed(self, claim: Claim) -> None:
        contract = claim.contract
        case = {key: claim.values[key] for key in contract.annotations}
        if is_known(case) and not any(type(part) is ReplayIterator for part in walk_plan(case)):
            contract.learn(case, example=True)
            self._seeds[contract.name].append(case)

    def _compare(self) -> None:
        show = self._session.run.show
        for (_, earlier, one), (id, later, other) in itertools.combinations(self._claims, 2):
            with contextlib.suppress(Exception, ResourceExhausted, Unknown):  # values that cannot be compared
                if disagree(one, other):
                    message = (
                        f"{other.call} is to give {show(other.stated)} here, "
                        f"and {show(one.stated)} in {' '.join(earlier.code.split())}"
                    )
                    fault = InvalidSpec("examples-disagree", message).with_help(
                        "correct or remove one of the two"
                    )
                    self._add(fault, id, later.code)

    def _complexity(self, contract: Contract, call: str) -> None:
        self._survive(f"{contract.name}/complexity")
        faults = []
        for size in SIZES:
            try:
                reading = Reading(self._session, call, n=size)
                reading.follow()
                claims = [replace(claim, stated=MISSING) for claim in reading.claims]
                due = [fault for claim in claims for fault in contradictions(claim, "")]
                if not due:
                    return
                faults += due
            except InvalidInput as dropped:
                faults.append(self._outside(dropped, "call"))
            except Exception as error:
                faults.append(self._raised(error))
        faults[0].call = f"n = {SIZES[0]}\n{call}"
        raise faults[0].with_help("make it a valid call for large `n`, as in `f(list(range(n)))`")

    def _domain(self, domain: Domain) -> None:
        self._survive(domain.name)
        session = self._session
        words = self._exemplified
        helper_words = set(re.findall(r"\w+", session.spec.helpers)) if words else set()
        met = any(part in words or part in helper_words for part in domain.name.split("."))
        faults = list(parameter_faults(session, domain, self._seeds, self._payload["seed"]))
        for fault in faults:
            if not (met and "no example shows" in fault.message):  # one that needs real code may show it
                self._add(fault, domain.name, None)
        if not faults:
            try_conditions(session, domain, self._seeds, self._payload, met=met)


def _death(how: str) -> str:
    return "does not finish" if how == "time" else f"ends the process ({how})"
