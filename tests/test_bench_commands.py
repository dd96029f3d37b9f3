"""The benchmark that measures one whole command against another."""

import sys

import pytest

from bench import commands
from bench.machine import Cost


def test_the_ratio_is_that_of_the_two_commands_medians(tmp_path, monkeypatch):
    in_turn = [Cost(4, 6), Cost(1, 2), Cost(90, 90), Cost(2, 2), Cost(3, 5), Cost(2, 50)]
    monkeypatch.setattr(commands.Command, "cost", lambda _: in_turn.pop(0))
    command = commands.Command(tmp_path, [])
    comparison = commands.Comparison("this", "that", [(command, command)])
    assert comparison.cells(runs=3) == ["this", "that", "6.00", "2.00", "3.00", "2.00"]


def test_a_command_that_ends_otherwise_than_expected_is_not_measured(tmp_path):
    command = commands.Command(tmp_path, [sys.executable, "-c", "print('accepted')"], exit_code=1)
    with pytest.raises(RuntimeError, match="ended with 0:\naccepted"):
        command.cost()


def test_each_run_of_a_first_lint_starts_without_the_cache(tmp_path):
    command = commands.linting(tmp_path, 2, is_chain=True)
    command.cost()
    cache = command.folder / command.removed
    assert cache.is_file()
    command._replace(arguments=[sys.executable, "-c", ""]).cost()
    assert not cache.exists()
