"""Whether rules that are learned on some tasks repair the wrong programs of others.

    python -m bench.rules humaneval.jsonl.gz tasks.jsonl.gz

The tasks are split in two, alternately. Rules are learned from every pair of a wrong and a right program
of one half, and applied to the wrong programs of the other half. Then the halves change places.
"""

import argparse
import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench import scoring
from bench.cases import Case, load, read_rows
from bench.output import log, print_table
from bench.scorer import open_scorer
from specc.pycode.source import Source
from specc.synth.repair.learning import learn_rule
from specc.synth.repair.rules import Rule

PAIRS, RULES, PROGRAMS, APPLIES, RIGHT = COUNTS = (
    "Pairs of a wrong and a right program",
    "Rules learned",
    "Wrong programs",
    "Wrong programs to which a rule of the other half applies",
    "Of those, made right",
)


def _learned(cases: Sequence[Case], counts: Counter[str]) -> list[Rule]:
    rules = set()
    for case in cases:
        for wrong, (_, right) in itertools.product(case.wrong, case.labelled(["reference", "right"])):
            counts[PAIRS] += 1
            if rule := learn_rule(wrong.code, right.code):
                rules.add(rule)
    counts[RULES] += len(rules)
    return sorted(rules)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path)
    parser.add_argument("tasks", type=Path)
    args = parser.parse_args()
    tasks = {task["task_id"]: task for task in read_rows(args.tasks)}
    cases = load(args.programs)
    counts: Counter[str] = Counter()
    with open_scorer() as scorer:

        def is_right(case: Case, code: str) -> bool:
            return bool(scorer.ask("on_inputs", {"task": tasks[case.task], "code": code}) == scoring.RIGHT)

        for teaching, tested in itertools.permutations([cases[::2], cases[1::2]]):
            rules = _learned(teaching, counts)
            log(*(rule.text for rule in rules))
            for case, program in [(each, wrong) for each in tested for wrong in each.wrong]:
                source = Source(program.code)
                variants = {edit.source for rule in rules for edit in rule.edits(source, "rule")}
                counts[PROGRAMS] += 1
                counts[APPLIES] += bool(variants)
                counts[RIGHT] += any(is_right(case, code) for code in sorted(variants))
    print_table(["Both halves", "Count"], [[each, counts[each]] for each in COUNTS])


if __name__ == "__main__":
    main()
