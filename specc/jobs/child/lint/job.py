"""Runs a spec's Python against stubs of its units, and lists its faults."""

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
from specc.jobs.child.handler import IMPORT_SECONDS, Context, handles, report_of
from specc.jobs.child.lint.consistency import contradictions, disagree
from specc.jobs.child.lint.constraints import constraint_faults
from specc.jobs.child.lint.example_claims import CallClaim, ExampleWalker
from specc.jobs.child.lint.inputs import has_built_in_inputs, try_conditions
from specc.jobs.child.lint.stubs import MISSING, NeedsRealCode, is_known, lacks_member, stub
from specc.jobs.protocol import ProblemReport, describe_death
from specc.jobs.spec_faults import LINT, LintReply, LintRequest
from specc.search.targets import targets_of
from specc.spec.clause_id import ClauseId

SIZES = (8, 64, 512)
"""The `call` of a `complexity` must be valid for at least one of these values of `n`."""


@handles(LINT)
def lint(request: LintRequest, context: Context) -> LintReply:
    loader = StubLoader(context)
    try:
        session = loader.load()
    except CheckFailure as failure:
        return loader.reply_to(failure)
    except ResourceExhausted:
        return loader.reply_to(InvalidSpec("spec-raised", "this does not finish"))
    except (NeedsRealCode, InvalidInput):
        return LintReply([])
    return LintReply(_Linter(session, context).faults())


class StubLoader:
    """Loads the stubs and the helpers, which call `__at__` before each statement to say where it is."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._spec = context.lowered_spec()
        self._place = (self._spec.name, "types", 1)
        vars(builtins).update(__at__=self._at, __unknown__=stub)

    def load(self) -> Session:
        channel, sources = self._context.channel, dict(self._context.module.sources)
        with Meter().clock(IMPORT_SECONDS, kill=True):
            return Session(self._spec, sources, effects=channel.attempts, note=channel.note)

    def reply_to(self, failure: CheckFailure) -> LintReply:
        """The fault that stopped the loading. A fault in a used spec is left to that spec's own lint."""
        module, clause, line = self._place
        if failure.rule in ("bad-default", "not-an-exception"):
            units = [cls.name for cls in self._spec.classes] + [each.name for each in self._spec.functions]
            if ClauseId(failure.clause or "").unit in units:
                return LintReply([report_of(failure.with_help("correct it, or what it names in `types`"))])
        elif module == self._spec.name and not lacks_member(failure):
            message = re.sub(r"^(importing \S+|this|the code)", f"`{clause}`", failure.message)
            help = "correct this statement: it runs on import, so it must finish and change nothing outside"
            return LintReply([ProblemReport("spec-raised", message, clause, help=help, in_spec=True)], line)
        return LintReply([])

    def _at(self, module: str, clause: str, line: int) -> None:
        self._place = (module, clause, line)
        note = f"loading {module} {clause} {line}"
        self._context.channel.note(note)
        if cause := self._context.crashing_inputs.get(note):
            raise InvalidSpec("spec-raised", f"this {describe_death(cause)}")


class _Linter:
    """Tries each example, complexity call, strategy and precondition of a spec that has loaded."""

    def __init__(self, session: Session, context: Context) -> None:
        self._session = session
        self._context = context
        self._found: dict[tuple[str | None, str, str], CheckFailure] = {}
        self._claims: list[tuple[str, Example, CallClaim]] = []
        self._seeds: defaultdict[str, list[Case]] = defaultdict(list)
        self._example_words: set[str] = set()
        """The words in the examples that may be valid inputs."""
        for contract in session.contracts.values():
            contract.function = stub

    def faults(self) -> list[ProblemReport]:
        session, spec = self._session, self._session.spec
        for id, example in [*examples_of(spec), *examples_of(spec, "holdout")]:
            with self._trying(id, example.code):
                self._check_example(id, example)
        self._compare_examples()
        contracts = [
            *(each for cls in session.scope.classes for each in cls.methods),
            *session.scope.functions,
        ]
        for contract in contracts:
            if contract.spec.complexity:
                with self._trying(ClauseId.of(contract.name, "complexity"), None):
                    self._check_complexity_call(contract, contract.spec.complexity.call)
        for law in spec.laws:
            with self._trying(law.name, None):
                self._check_inputs(targets_of(session)[law.name].domain)
        for contract in contracts:
            with self._trying(contract.name, None):
                self._check_inputs(contract)
        return [replace(report_of(problem), in_spec=True) for problem in self._found.values()]

    @contextlib.contextmanager
    def _trying(self, id: str, call: str | None) -> Iterator[None]:
        """Whatever goes wrong here is a fault of the clause `id`, unless it names another."""
        run, note = self._session.run, f"trying {id}"
        self._context.channel.note(note)
        run.steps = EXAMPLE_STEPS
        run.meter.grant(EXAMPLE_STEPS)
        try:
            with run.meter.clock(EXAMPLE_SECONDS, kill=True):
                yield
        except NeedsRealCode:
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

    def _raise_if_crashed(self, id: str) -> None:
        """Report a clause that ended an earlier process, in place of running it again."""
        if cause := self._context.crashing_inputs.get(f"trying {id}"):
            raise InvalidSpec("spec-raised", f"the spec's own Python {describe_death(cause)} on this")

    def _add(self, problem: CheckFailure, id: str, call: str | None) -> None:
        """A condition that is at fault is reported once, with the first call that shows it."""
        if not lacks_member(problem):
            problem.clause, problem.call = problem.clause or id, problem.call or call
            problem.help = problem.help or "correct it, or the helper that it calls"
            detail = problem.message if problem.rule in ("no-strategy", "against-postcondition") else ""
            self._found.setdefault((problem.clause, problem.rule, detail), problem)

    def _raised(self, error: BaseException) -> CheckFailure:
        shown = self._session.run.show(error)
        fault = InvalidSpec("spec-raised", f"this raises {shown}, whatever the code is")
        fault.__cause__ = error
        return fault

    def _outside_preconditions(self, dropped: InvalidInput, what: str) -> CheckFailure:
        clauses = (each for contract in self._session.contracts.values() for each in contract.preconditions)
        text = next(each.text for each in clauses if each.id == dropped.clause)
        return InvalidSpec("outside-preconditions", f"this {what} breaks the precondition {text}")

    def _check_example(self, id: str, example: Example) -> None:
        self._raise_if_crashed(id)
        walker = ExampleWalker(self._session, example.code)
        expected: Any = eval(example.raises, self._session.scope.namespace) if example.raises else ()
        try:
            walker.walk()
        except InvalidInput as dropped:
            fault = self._outside_preconditions(dropped, "example")
            raise fault.with_help("change the example, or move the condition to `raises`") from None
        except expected:
            return
        except SystemExit as error:
            raise self._raised(error) from error
        claims = walker.claims
        if ClauseId(id).section == "examples":
            self._example_words.update(re.findall(r"\w+", example.code))
            for claim in claims:
                self._keep_seed(claim)
        if example.raises:  # any call could be the one that raises, and so could what is done with a result
            claims = [walker.last] if walker.real_calls == 1 and walker.last else []
        for claim in claims:
            claim.raises = expected or None
            for problem in contradictions(claim, self._session.spec.helpers):
                self._add(problem, id, example.code)
            if not example.raises:
                self._claims.append((id, example, claim))

    def _keep_seed(self, claim: CallClaim) -> None:
        contract = claim.contract
        case = {key: claim.values[key] for key in contract.annotations}
        if is_known(case) and not any(type(part) is ReplayIterator for part in walk_plan(case)):
            contract.learn(case, example=True)
            self._seeds[contract.name].append(case)

    def _compare_examples(self) -> None:
        show = self._session.run.show
        for (_, earlier, one), (id, later, other) in itertools.combinations(self._claims, 2):
            # Values that cannot be compared are taken to agree.
            with contextlib.suppress(Exception, ResourceExhausted, NeedsRealCode):
                if disagree(one, other):
                    message = (
                        f"{other.call} is to give {show(other.stated)} here, "
                        f"and {show(one.stated)} in {' '.join(earlier.code.split())}"
                    )
                    fault = InvalidSpec("examples-disagree", message).with_help(
                        "correct or remove one of the two"
                    )
                    self._add(fault, id, later.code)

    def _check_complexity_call(self, contract: Contract, call: str) -> None:
        self._raise_if_crashed(ClauseId.of(contract.name, "complexity"))
        faults = []
        for size in SIZES:
            try:
                walker = ExampleWalker(self._session, call, n=size)
                walker.walk()
                claims = [replace(claim, stated=MISSING) for claim in walker.claims]
                found = [fault for claim in claims for fault in contradictions(claim, "")]
                if not found:
                    return
                faults += found
            except InvalidInput as dropped:
                faults.append(self._outside_preconditions(dropped, "call"))
            except Exception as error:
                faults.append(self._raised(error))
        faults[0].call = f"n = {SIZES[0]}\n{call}"
        raise faults[0].with_help("make it a valid call for large `n`, as in `f(list(range(n)))`")

    def _check_inputs(self, domain: Domain) -> None:
        self._raise_if_crashed(domain.name)
        session = self._session
        words = self._example_words
        helper_words = set(re.findall(r"\w+", session.spec.helpers)) if words else set()
        has_example = any(part in words or part in helper_words for part in domain.name.split("."))
        annotations = [*domain.annotations.values(), domain.signature.return_annotation]
        if domain.name.endswith(".__init__"):
            annotations += session.classes[ClauseId(domain.name).unit].spec.attributes.values()
        for unread in constraint_faults(annotations, domain.namespace):
            self._add(unread, domain.name, None)
        if has_built_in_inputs(domain) or self._check_strategies(domain, has_example=has_example):
            try_conditions(session, domain, self._seeds, self._context, has_example=has_example)

    def _check_strategies(self, domain: Domain, *, has_example: bool) -> bool:
        """Return whether values can be made for every parameter."""
        from specc.jobs.child.lint.strategies import lacks_example_table, parameter_faults

        faults = list(parameter_faults(self._session, domain, self._seeds, self._context.module.seed))
        for fault in faults:
            # An example that needs real code may show the columns of a table that the others do not.
            if not (has_example and lacks_example_table(fault)):
                self._add(fault, domain.name, None)
        return not faults
