"""How many wrong programs the conditions catch that specc chooses from a model's proposals.

    python -m bench.conditions ORDINARY TASKS [--inputs N] [--part I/N]

A task's ten recorded postconditions, unsound ones included, are proposed for its ordinary spec without its
own postcondition. The built code is the first wrong program that this spec accepts, or else the reference.
A proposal that the code breaks becomes a question. If the reference, as the author, answers one differently,
the code is replaced by the reference, and the choice is made again. Only `examples` and `properties` run.
"""

import argparse
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from bench.cases import Case, load, read_rows
from bench.humaneval import Task, recorded_postconditions
from bench.output import log, print_table
from bench.replay import Replay, replaying
from specc.draft.choosing import SEARCH_CHECKS, Choice, choose_conditions
from specc.draft.proposals import Proposal, with_proposals
from specc.gate.gate import Gate
from specc.gate.results import Candidate
from specc.project.settings import Settings
from specc.spec.model import Spec
from specc.spec.name_checks import check_names

ONE, CHOSEN, SOUND = ARMS = ("One sound postcondition", "The chosen conditions", "All the sound ones")
COLUMNS = ("Conditions", "Caught", "Rejected otherwise", "References rejected")


def chosen_for(
    gate: Gate, replay: Replay, case: Case, bare: Spec, task: Task, notes: Counter[str]
) -> list[Proposal]:
    unit = bare.functions[0].name
    proposals = [Proposal(unit, "postconditions", text) for text, _ in recorded_postconditions(task)]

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


def score(gate: Gate, replay: Replay, case: Case, spec: Spec) -> Counter[str]:
    """A rejection is a catch only if the program really gives a wrong answer to the reported call."""
    counts = Counter({"Conditions": len(spec.functions[0].postconditions)})
    counts["References rejected"] = int(
        bool(gate.judge(Candidate(spec, case.reference), ["properties"]).errors)
    )
    for program in case.wrong:
        if errors := gate.judge(Candidate(spec, program.code), ["properties"]).errors:
            is_caught = replay(case.oracle(), program.code, errors[0].call)
            counts["Caught" if is_caught else "Rejected otherwise"] += 1
    return counts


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
            ordinary, task = case.spec(), tasks[case.task]
            [function] = ordinary.functions
            bare = replace(ordinary, functions=(replace(function, postconditions=()),))
            texts = dict.fromkeys(text for text, is_sound in recorded_postconditions(task) if is_sound)
            sound = [Proposal(function.name, "postconditions", text) for text in texts]
            sound = [each for each in sound if not check_names(with_proposals(bare, [each])[0], {})]
            specs = {
                ONE: ordinary,
                CHOSEN: with_proposals(bare, chosen_for(gate, replay, case, bare, task, notes))[0],
                SOUND: with_proposals(bare, sound)[0],
            }
            for arm, spec in specs.items():
                counts = score(gate, replay, case, spec)
                totals[arm] += counts
                log(case.task, arm, *(counts[column] for column in COLUMNS))
    print_table(["Spec", *COLUMNS], ([arm, *(totals[arm][each] for each in COLUMNS)] for arm in ARMS))
    print("\n" + "; ".join(f"{what}: {count}" for what, count in notes.items()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
