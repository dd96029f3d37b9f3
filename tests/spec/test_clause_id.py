import pytest

from specc.spec.clause_id import ClauseId


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("clamp", ("clamp", "clamp", "", "")),
        ("clamp/complexity", ("clamp", "clamp", "complexity", "")),
        ("Cache.get/raises/0", ("Cache", "Cache.get", "raises", "0")),
        ("Cache/invariants/1", ("Cache", "Cache", "invariants", "1")),
        ("clamp/inputs/examples", ("clamp", "clamp", "inputs", "examples")),
        ("invariants/2", ("invariants/2", "invariants/2", "", "")),
        ("invariants/2/given/0", ("invariants/2", "invariants/2", "given", "0")),
        ("invariants/examples/0", ("invariants", "invariants", "examples", "0")),
    ],
)
def test_an_id_knows_its_parts_and_is_written_from_them(text, parts):
    clause = ClauseId(text)
    assert (clause.unit, clause.owner, clause.section, clause.key) == parts
    if clause.section:
        assert ClauseId.of(clause.owner, clause.section, clause.key or None) == text
