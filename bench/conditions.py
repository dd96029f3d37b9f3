"""How many wrong programs the conditions catch that specc chooses from a model's proposals.

    python -m bench.conditions ORDINARY TASKS [--inputs N] [--part I/N]

A task's ten recorded postconditions, unsound ones included, are proposed for its ordinary spec without its
own postcondition. The built code is the first wrong program that this spec accepts, or else the reference.
A proposal that the code breaks becomes a question. If the reference, as the author, answers one differently,
the code is replaced by the reference, and the choice is made again. Only `examples` and `properties` run.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bench.cases import Case, load, read_rows
from bench.output import log, print_table
from bench.replay import Replay, replaying
from specc.draft.choosing import SEARCH_CHECKS, Choice, choose_conditions
from specc.draft.model import DraftUnit
from specc.draft.proposals import Proposal, proposal_of, with_proposals
from specc.draft.read_clauses import parsable_statements, proposals_in
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.spec.model import Spec
from specc.spec.name_checks import check_names

CHOSEN, SOUND = ARMS = ("The chosen conditions", "All the sound ones")
CONDITIONS, CAUGHT, OTHERWISE, PASSED = COLUMNS = ("Conditions", "Caught", "Rejected otherwise", "Passed")


def read_proposals(spec: Spec, replies: Iterable[str]) -> list[Proposal]:
    """The postconditions that specc reads in a model's replies, if their names are in scope."""
    unit = DraftUnit(spec.functions[0].node)
    bodies = (parsable_statements(re.sub(r"\breturn_value\b", "result", reply)) for reply in replies)
    found = dict.fromkeys(proposal_of(unit, *each) for body in bodies for each in proposals_in(body, unit))
    return [each for each in found if not check_names(with_proposals(spec, [each])[0], {})]


def chosen_for(
    gate: Gate, replay: Replay, case: Case, bare: Spec, proposals: list[Proposal], notes: Counter[str]
) -> list[Proposal]:
    unit = bare.functions[0].name

    def choose(code: str) -> Choice:
        return choose_conditions(gate, Candidate(bare, code), unit, proposals, lambda _: (), 0, SEARCH_CHECKS)

    codes = (program.code for program in case.wrong)
    built = next(
        (code for code in codes if not gate.judge(Candidate(bare, code), SEARCH_CHECKS).errors), None
    )
    choice = choose(built or case.reference)
    questions = {result.findings[0].call for result in choice.broken.values()}
    notes["questions"] += len(questions)
    if built:
        notes["tasks whose built code was wrong"] += 1
        if any(replay(case.oracle(), built, call) for call in questions):
            notes["of those, exposed by a question"] += 1
            choice = choose(case.reference)
    return [each.proposal for each in choice.chosen]


def outcome(gate: Gate, replay: Replay, case: Case, spec: Spec, code: str) -> str:
    """A rejection is a catch only if the program really gives a wrong answer to the reported call."""
    errors = gate.judge(Candidate(spec, code), ["properties"]).errors
    if not errors:
        return PASSED
    return (
        CAUGHT if errors[0].rule != "endless" and replay(case.oracle(), code, errors[0].call) else OTHERWISE
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ordinary", type=Path, help="cases with an `oracle`, as `bench.cases` reads")
    parser.add_argument("recorded", type=Path, help="tasks with `postconditions`, as `bench.humaneval` reads")
    parser.add_argument("--inputs", type=int, default=Settings.inputs, help="the budget of every search")
    parser.add_argument("--part", default="1/1", metavar="I/N", help="take every Nth task, from the Ith")
    args = parser.parse_args()
    part, parts = map(int, args.part.split("/"))
    tasks = {task["task_id"]: task for task in read_rows(args.recorded)}
    totals = {arm: Counter[str]() for arm in ARMS}
    notes = Counter[str]()
    with (
        tempfile.TemporaryDirectory() as root,
        Gate(Settings(Path(root), inputs=args.inputs)) as gate,
        replaying() as replay,
    ):
        for case in load(args.ordinary)[part - 1 :: parts]:
            ordinary, recorded = case.spec(), tasks[case.task]["postconditions"]
            bare = replace(ordinary, functions=(replace(ordinary.functions[0], postconditions=()),))
            every = read_proposals(bare, (each["code"] for each in recorded))
            sound = read_proposals(bare, (each["code"] for each in recorded if each["holds_on_reference"]))
            chosen = chosen_for(gate, replay, case, bare, every, notes)
            chosen_spec, sound_spec = with_proposals(bare, chosen)[0], with_proposals(bare, sound)[0]
            on_reference = gate.judge(Candidate(chosen_spec, case.reference), ["properties"])
            notes["references that the chosen conditions reject"] += bool(on_reference.errors)
            totals[CHOSEN][CONDITIONS] += len(chosen)
            totals[SOUND][CONDITIONS] += len(sound)
            for program in case.wrong:
                first = second = outcome(gate, replay, case, chosen_spec, program.code)
                # A counterexample to some of the sound conditions is one to all of them.
                if set(chosen) != set(sound) and (first == PASSED or not set(chosen) < set(sound)):
                    second = outcome(gate, replay, case, sound_spec, program.code)
                totals[CHOSEN][first] += 1
                totals[SOUND][second] += 1
                log(case.task, program.id, first, second)
            log(case.task, chosen, *(each.message for each in on_reference.errors))
    print_table(["Spec", *COLUMNS], ([arm, *(totals[arm][each] for each in COLUMNS)] for arm in ARMS))
    print("\n" + "; ".join(f"{what}: {count}" for what, count in notes.items()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
