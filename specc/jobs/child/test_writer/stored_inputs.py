"""Writes a target's contract as check functions, and its stored inputs as tests that call them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from specc.contracts.conditions.domain import Domain
from specc.contracts.conditions.functions import Contract
from specc.contracts.values.long_values import long_statements
from specc.contracts.values.plans import Case, Recipe
from specc.contracts.values.printing import ValuePrinter
from specc.jobs.child.test_writer.check_functions import ITERATOR_TYPE, CallCheck, invariants_check, law_check
from specc.jobs.child.test_writer.expressions import STYLES, Translator
from specc.jobs.child.test_writer.source_file import SourceFile, block, comment
from specc.jobs.child.test_writer.trial import Trial
from specc.search.case_runner import CaseRunner
from specc.search.targets import ClassTarget, LawTarget, Target


@dataclass(frozen=True)
class Checked:
    """A function, a method or a law, with the name of its check function."""

    domain: Domain
    check: str
    tried: list[Case] = field(default_factory=list)
    """Its arguments in the corpus."""


class StoredInputTests:
    """`title` stands for the target in the names of tests."""

    def __init__(self, target: Target, title: str, file: SourceFile, trial: Trial) -> None:
        self.target = target
        self.title = title
        self.file = file
        self.trial = trial
        self._session = target.session
        self.checked: dict[str, Checked] = {}
        """By the names of the methods for a class. Any other target has one, under its own name."""
        if isinstance(target, ClassTarget):
            for method in self._session.classes[target.name].methods:
                name = file.new_name(f"check_{title}_{method.spec.name.strip('_')}")
                self.checked[method.spec.name] = Checked(method, name)
            self._invariants = file.new_name(f"check_{title}_invariants")
        else:
            self.checked[target.name] = Checked(target.domain, file.new_name(f"check_{title}"))
        self.translator = Translator(self._session, file.support, STYLES[0])
        self.checks: list[str] = []
        """The text of the check functions, once `write` has chosen their style."""
        self.is_faithful = False
        """Whether the check functions accept every input that they were tried on, as the gate does."""

    def write(self, corpus: Sequence[str], counterexamples: Sequence[str]) -> list[str]:
        """The check functions, the regression tests and the corpus, as parts of the file."""
        past = self._calls(counterexamples, is_corpus=False)
        found = self._calls(corpus, is_corpus=True)
        passing = self._choose_style([*past, *found])
        if not passing:
            text = f"The contract of {self.title} does not run as a plain test. `specc check --full` runs it."
            return [comment(text)]
        parts = list(self.checks)
        for number, call in enumerate((each for each in past if each in passing), 1):
            parts.append(self._test(f"regression_{number}", "Earlier code failed on this input.", [call]))
        if kept := [each for each in found if each in passing]:
            separator = "\n\n" if any("\n" in each for each in kept) else "\n"
            parts.append(self._test("corpus", "Inputs that specc's search found.", [separator.join(kept)]))
        if left_out := len({*past, *found} - passing):
            text = f"Inputs of {self.title} that do not run as plain tests are left out: {left_out}."
            parts.append(comment(text))
        return parts

    def _test(self, kind: str, docstring: str, body: list[str]) -> str:
        return block(
            f"def {self.file.new_name(f'test_{self.title}_{kind}')}()", [f'"""{docstring}"""', *body]
        )

    def _choose_style(self, calls: list[str]) -> set[str]:
        """Take the plainest style in which the most calls pass, and return those calls."""
        signatures = " ".join(str(each.domain.signature) for each in self.checked.values())
        has_iterators = ITERATOR_TYPE.search(signatures) is not None
        best: set[str] = set()
        for style in (each for each in STYLES if each.copies or not has_iterators):
            translator = Translator(self._session, self.file.support, style)
            checks = self._check_functions(translator)
            endings = self.trial.endings(checks, calls)
            passing = {call for call, ending in zip(calls, endings, strict=True) if ending == "passed"}
            if len(passing) > len(best):
                best, self.translator, self.checks = passing, translator, checks
                self.is_faithful = "failed" not in endings
            if "failed" not in endings:
                break
        return best

    def _check_functions(self, translator: Translator) -> list[str]:
        target = self.target
        if isinstance(target, LawTarget):
            return [law_check(self.checked[target.name].check, target.law, target.domain, translator)]
        owner = self._session.classes.get(target.name)
        texts, invariants = [], ""
        if owner:
            classes = [each for each in self._session.classes.values() if issubclass(owner.cls, each.cls)]
            if text := invariants_check(self._invariants, classes, translator):
                texts, invariants = [text], self._invariants
        for each in self.checked.values():
            assert isinstance(each.domain, Contract)
            texts.append(CallCheck(each.domain, translator, owner, invariants).text(each.check))
        return texts

    def _calls(self, stored: Sequence[str], *, is_corpus: bool) -> list[str]:
        """The statements that check each input that is still valid."""
        runner = CaseRunner(self.target, {})
        calls = []
        for case in map(self._session.stored_case, stored):
            # Only running an input tells which of its calls its instances allow.
            is_known = is_corpus and not self._session.classes
            if case is None or not (is_known or runner.run(case) is None):
                continue
            printer = ValuePrinter(self._session.run.spell, self._session.contracts)
            if not isinstance(self.target, ClassTarget):
                printer.lines.append(self._call(self.target.name, case, printer, is_corpus))
            elif any(step.changes for step in case["self"].steps):
                printer.instance(case["self"], named=True)
            else:
                self._write_sequence(case["self"], printer, is_corpus)
            calls.append("\n".join(printer.lines))
        return list(dict.fromkeys(calls))

    def _write_sequence(self, recipe: Recipe, printer: ValuePrinter, is_corpus: bool) -> None:
        first, *later = recipe.steps
        instance = printer.new_variable(recipe.cls)
        printer.lines.append(f"{instance} = {self._call(first.method, first.arguments, printer, is_corpus)}")
        start = len(printer.lines)
        for step in (step for step in later if step.ran):
            is_bound = self._session.contracts[f"{recipe.cls}.{step.method}"].is_bound
            receiver = instance if is_bound else ""
            printer.lines.append(self._call(step.method, step.arguments, printer, is_corpus, receiver))
        printer.lines[start:] = long_statements(printer.lines[start:])

    def _call(self, key: str, case: Case, printer: ValuePrinter, is_corpus: bool, receiver: str = "") -> str:
        checked = self.checked[key]
        if is_corpus:
            checked.tried.append(case)
        arguments = filter(None, [receiver, printer.arguments(checked.domain.signature, case)])
        return f"{checked.check}({', '.join(arguments)})"
