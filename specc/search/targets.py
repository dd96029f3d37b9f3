"""The things that inputs are searched for: a function, a law, or the call sequences of a class."""

import ast
from abc import ABC, abstractmethod
from typing import Any

from specc.contracts.conditions.clauses import Clause
from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.expressions import parse_expression
from specc.contracts.conditions.namespace import ALWAYS_IMPORTED
from specc.contracts.lowered import Law
from specc.contracts.session import Session
from specc.contracts.values.copying import DRAIN_CAP
from specc.contracts.values.plans import Case, Recipe, walk_plan
from specc.contracts.values.printing import ValuePrinter
from specc.search.callbacks import callback_fits
from specc.search.collaborators import is_like_examples
from specc.search.outcomes import RETURNED


class Target(ABC):
    """Its `name` is the id of a function, a class or a law."""

    def __init__(self, session: Session, name: str, domain: Domain) -> None:
        self.session = session
        self.name = name
        self.domain = domain
        self.outcome = RETURNED
        """How the last input that passed ended."""

    @abstractmethod
    def check(self, case: Case) -> None:
        """Try one input, and raise an `EarlyExit` unless it passes."""

    @abstractmethod
    def _last_line(self, printer: ValuePrinter, case: Case) -> str: ...

    def written(self, case: Case) -> str:
        """Write Python that repeats the last `check` of this input."""
        printer = ValuePrinter(self.session.run.spell, self.session.contracts)
        last = self._last_line(printer, case)
        code = "\n".join([*printer.lines, last]).strip()
        return self.session.run.pasteable(code, hidden=self._hidden_helpers())

    def _hidden_helpers(self) -> set[str]:
        return set()

    def fits(self, case: Case) -> bool:
        """Whether a generated input has the right types, down to each call in it."""
        variables: dict[Any, type] = {}
        callbacks: list[tuple[Any, Any]] = []
        if not self.domain.fits(case, variables, callbacks):
            return False
        for recipe in self._recipes(case):
            if [index for index, step in enumerate(recipe.steps) if step.method == "__init__"] != [0]:
                return False
            if not all(
                domain and domain.fits(arguments, variables, callbacks)
                for domain, arguments in self._calls(recipe)
            ):
                return False
            known = self.session.changes.get(recipe.cls, {})
            changes = (step for step in recipe.steps if step.changes)
            if not all(is_like_examples(step.arguments, known.get(step.method, ())) for step in changes):
                return False
        return all(callback_fits(self.session, *each, case, variables) for each in callbacks)

    def learn(self, case: Case) -> None:
        """Allow the values in an input that was drawn or stored."""
        self.domain.learn(case)
        for recipe in self._recipes(case):
            for domain, arguments in self._calls(recipe):
                if domain is not None:
                    domain.learn(arguments)

    def _recipes(self, case: Case) -> list[Recipe]:
        return [plan for plan in walk_plan(case) if type(plan) is Recipe] if self.session.classes else []

    def _calls(self, recipe: Recipe) -> list[tuple[Domain | None, Case]]:
        return [
            (self.session.contracts.get(f"{recipe.cls}.{step.method}"), step.arguments)
            for step in recipe.steps
            if not step.changes
        ]


class FunctionTarget(Target):
    """Each input is the arguments of one call."""

    def __init__(self, session: Session, name: str) -> None:
        self.contract = session.contracts[name]
        super().__init__(session, name, self.contract)

    def check(self, case: Case) -> None:
        _, error = self.contract.checked(*self.session.arguments(self.contract, case))
        self.outcome = RETURNED if error is None else type(error).__name__

    def _last_line(self, printer: ValuePrinter, case: Case) -> str:
        call = self.contract.written(printer, case)
        returns = self.contract.signature.return_annotation.split("[")[0].rpartition(".")[2]
        lazy = returns in ("Iterator", "Generator")
        return f"list(__import__('itertools').islice({call}, {DRAIN_CAP}))" if lazy else call


class ClassTarget(Target):
    """Each input is a sequence of calls on one instance."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session, name, _domain(session, name, f"self: {name}"))

    def check(self, case: Case) -> None:
        self.session.instance(case["self"], checked=True)
        first, *later = case["self"].steps
        raised = [step.raised for step in later if step.ran and not step.changes]
        # A sequence has the outcome of an exception if its constructor or all its other calls raised.
        self.outcome = first.raised or (raised[0] if raised and all(raised) else RETURNED)

    def _last_line(self, printer: ValuePrinter, case: Case) -> str:
        printer.instance(case["self"], named=True)
        return ""


class LawTarget(Target):
    """Each input is the values of a law's variables."""

    def __init__(self, session: Session, law: Law) -> None:
        domain = _domain(session, law.name, law.for_all, law)
        domain.preconditions = domain.clauses("given", law.given)
        super().__init__(session, law.name, domain)
        self.law = law
        self.holds = Clause(session.run, domain.namespace, law.name, law.holds, domain.variables)

    def check(self, case: Case) -> None:
        args, kwargs = self.session.arguments(self.domain, case)
        values = self.domain.bind(*args, **kwargs)
        self.domain.admit(values)
        self.holds.require(values, "invariant")

    def _hidden_helpers(self) -> set[str]:
        """The model is shown the call, and a law's helper may be a whole implementation."""
        names = {node.id for node in ast.walk(parse_expression(self.law.holds)) if isinstance(node, ast.Name)}
        return names - set(ALWAYS_IMPORTED)

    def _last_line(self, printer: ValuePrinter, case: Case) -> str:
        """Write the values in their variables' places, or call a lambda where that would change the law."""
        tree = parse_expression(self.law.holds)
        names = [
            node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in self.domain.variables
        ]
        rebinds = any(isinstance(node, ast.Lambda) for node in ast.walk(tree))
        texts = {key: printer.value(plan) for key, plan in case.items()}
        if rebinds or any(isinstance(node.ctx, ast.Store) or node.id not in case for node in names):
            return f"(lambda {', '.join(texts)}: {ast.unparse(tree)})({', '.join(texts.values())})"
        owners = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
        for node in names:
            text = texts[node.id]
            needs_brackets = text.startswith(("-", "lambda")) or (id(node) in owners and text[0].isdigit())
            needs_brackets |= " * " in text or " + " in text  # As in `[0] * 500`.
            node.id = f"({text})" if needs_brackets else text
        return ast.unparse(tree)


def targets_of(session: Session) -> dict[str, Target]:
    spec = session.spec
    targets: list[Target] = [ClassTarget(session, cls.name) for cls in spec.classes]
    targets += [FunctionTarget(session, function.name) for function in spec.functions]
    targets += [LawTarget(session, law) for law in spec.laws]
    return {target.name: target for target in targets}


def _domain(session: Session, name: str, parameters: str, law: Law | None = None) -> Domain:
    definition: Any = ast.parse(f"def target(\n{parameters}\n): ...").body[0]
    inputs, regions = (law.inputs, law.regions) if law else ({}, ())
    return Domain(session.run, session.scope.namespace, name, definition, inputs=inputs, regions=regions)
