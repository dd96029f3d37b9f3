"""The evidence, the report and `diff` say how many inputs reached the postconditions."""

import json

from tests.review.repository import Repository

SPEC = """
    functions:
      - signature: "def half(n: int) -> int"
        raises: {ValueError: n < 0}
        postconditions: [0 <= n - 2 * result <= 1]
        skip: [symbolic]
"""
CODE = """
    def half(n: int) -> int:
        if n < 0:
            raise ValueError
        return n // 2
"""


def test_each_says_the_number_in_the_evidence(tmp_path):
    repo = Repository(tmp_path)
    repo.spec("shop.half", SPEC)
    repo.commit()
    repo.adopt("shop.half", CODE)
    [path] = tmp_path.glob("build/**/*half*.json")
    [check] = [each for each in json.loads(path.read_text())["checks"] if each["name"] == "properties"]
    assert 0 < check["reached"] < check["count"]
    assert check["reached"] <= check["clauses"]["half/postconditions/0"]  # That counts replays too.
    phrase = f"{check['reached']} reached the postconditions"
    [note] = [each for each in repo.diff() if each["rule"] == "code-changed"]
    assert phrase in note["message"]
    repo.run("report")
    [page] = tmp_path.glob("**/*.html")
    assert phrase in page.read_text("utf-8")
