"""Draws repeat under a seed, whatever else Hypothesis does in the process."""

import importlib
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers

from tests.contracts.plans import SEEDED
from tests.contracts.support import check_function


def drawn():
    strategy = {"n": "st.integers(10**6, 10**12)"}
    return check_function("def f(n: int) -> None", "pass", inputs=strategy, sources=["draws"]).search.valid


def test_the_constants_of_a_loaded_module_do_not_change_the_draws(tmp_path, monkeypatch):
    before = drawn()
    (tmp_path / "many_constants.py").write_text(f"NUMBERS = {list(range(10**7, 10**7 + 50))}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "many_constants", importlib.import_module("many_constants"))
    collected = []
    SEEDED(given(n=st.integers(10**6, 10**12))(lambda n: collected.append(n)))()
    assert any(10**7 <= n < 10**7 + 50 for n in collected)
    assert drawn() == before


def test_a_hypothesis_without_the_private_names_is_refused(monkeypatch):
    monkeypatch.delattr(providers, "_get_local_constants")
    with pytest.raises(RuntimeError, match="does not work with Hypothesis"):
        drawn()
