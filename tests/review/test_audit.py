import pytest

SORT = """
    functions:
      - signature: "def sort(xs: list[int]) -> list[int]"
        postconditions:
          - len(result) == len(xs)
        examples:
          - sort([3, 1, 2]) == [1, 2, 3]
"""
ORDER = "all(a <= b for a, b in zip(result, result[1:]))"
CONTENTS = "all(result.count(x) == xs.count(x) for x in xs)"
ADULT = """
    functions:
      - signature: "def is_adult(age: int) -> bool"
        preconditions: [0 <= age <= 40]
        examples:
          - is_adult(40)
          - not is_adult(17)
"""
ADULT_CODE = "def is_adult(age):\n    return age >= 18\n"


def audited(project, spec, code, *args):
    project.spec("m", spec)
    project.adopt("m", code)
    ran = project.run("audit", "--format", "json", *args)
    return ran, ran.json[0]


def paste(project, finding):
    """Copy the end of the help, as it is printed, to the top of the first list of examples."""
    entry = finding["help"].split(":\n", 1)[1]
    project.edit("specs/m.yaml", "    examples:\n", f"    examples:\n{entry}\n")


def verdict(project, code):
    (project.root / "other.py").write_text(code, "utf-8")
    return project.run("verify", "m", "other.py", "--format", "json").json[0]["verdict"]


def sort_with(*conditions):
    return SORT.replace("len(xs)\n", "len(xs)\n" + "".join(f"          - {each}\n" for each in conditions))


@pytest.mark.parametrize(
    "stated", [(), *(pytest.param((each,), marks=pytest.mark.slow) for each in (ORDER, CONTENTS))]
)
def test_a_sort_is_not_pinned_down_without_both_order_and_contents(project, stated):
    ran, result = audited(project, sort_with(*stated), "def sort(xs):\n    return sorted(xs)\n")
    [gap] = result["gaps"]
    assert (ran.code, result["status"], ran.rules) == (1, "gaps", ["gap"])
    other = {}
    exec(gap["code"], other)
    assert repr(eval(gap["call"], {"sort": sorted})) == gap["built"]
    assert repr(eval(gap["call"], other)) == gap["other"] != gap["built"]


def test_a_sort_with_order_and_contents_has_no_gap(project):
    ran, result = audited(project, sort_with(ORDER, CONTENTS), "def sort(xs):\n    return sorted(xs)\n")
    assert (ran.code, result["status"], result["findings"]) == (0, "no-gaps", [])
    assert result["programs"]["caught"] == sum(result["programs"].values()) > 5


def test_one_example_settles_the_mutants_of_a_bound(project):
    ran, result = audited(project, ADULT, ADULT_CODE)
    [gap], [finding] = result["gaps"], ran.findings
    assert (gap["call"], gap["built"], gap["other"]) == ("is_adult(18)", "True", "False")
    assert (gap["change"], gap["covers"]) == ("`age > 18` in place of `age >= 18`", 1)
    assert project.read("build/m.py").split("\n")[gap["line"] - 1] == "    return age >= 18"
    assert (finding["path"], finding["line"], finding["call"]) == ("specs/m.yaml", 2, "is_adult(18)")

    before = project.output()
    assert project.run("audit", "--format", "json").out == ran.out
    assert project.output() == before

    assert verdict(project, gap["code"]) == "accepted"
    paste(project, finding)
    assert verdict(project, gap["code"]) == "rejected"
    assert project.run("build").code == 0
    again = project.run("audit")
    assert (again.code, again.out.splitlines()[0]) == (0, "m: no gap found")


def test_what_a_holdout_rejects_is_no_gap(project):
    ran, _ = audited(project, f"{ADULT}        holdout: [is_adult(18)]\n", ADULT_CODE)
    assert ran.code == 0


@pytest.mark.slow
def test_what_only_the_whole_gate_rejects_is_no_gap(project):
    """`return True` meets the one example, and the `overfit` check rejects it."""
    spec = ADULT.replace("          - not is_adult(17)\n", "").replace("adult(40)", "adult(40) == True")
    _, result = audited(project, spec, ADULT_CODE)
    assert result["gaps"]
    assert {verdict(project, gap["code"]) for gap in result["gaps"]} == {"accepted"}


def test_a_mutant_with_no_known_difference_is_counted_apart(project):
    spec = """
        functions:
          - signature: "def larger(a: int, b: int) -> int"
            postconditions: ["result == max(a, b)"]
    """
    ran, result = audited(project, spec, "def larger(a, b):\n    return a if a > b else b\n")
    assert (ran.code, result["programs"]["same"], result["programs"]["gap"]) == (0, 1, 0)


@pytest.mark.slow
def test_a_law_of_another_unit_counts_and_endless_mutants_end(project):
    spec = """
        functions:
          - signature: "def total(n: int) -> int"
            preconditions: [0 <= n <= 30]
            examples: [total(0) == 0]
        invariants:
          - for_all: "n: int"
            given: [0 <= n <= 30]
            holds: 2 * total(n) == n * (n + 1)
    """
    code = "def total(n):\n    s = 0\n    while n > 0:\n        s += n\n        n -= 1\n    return s\n"
    ran, result = audited(project, spec, code)
    assert (ran.code, result["gaps"]) == (0, [])
    assert result["programs"]["slow"] > 0


@pytest.mark.slow
def test_each_example_for_a_class_closes_its_gap(project):
    spec = """
        classes:
          - signature: class Tally
            methods:
              - signature: "def __init__(self) -> None"
              - signature: "def add(self, word: str) -> None"
              - signature: "def counts(self) -> dict[str, int]"
            examples:
              - |
                tally = Tally()
                tally.add("a")
                tally.counts() == {"a": 1}
    """
    code = """
        class Tally:
            def __init__(self):
                self._counts: dict[str, int] = {}
            def add(self, word):
                self._counts[word] = self._counts.get(word, 0) + 1
            def counts(self):
                return dict(self._counts)
    """
    ran, result = audited(project, spec, code)
    assert "mutant" in {gap["kind"] for gap in result["gaps"]}
    for gap, finding in zip(result["gaps"], ran.findings, strict=True):
        project.spec("m", spec)
        assert verdict(project, gap["code"]) == "accepted"
        paste(project, finding)
        assert verdict(project, gap["code"]) == "rejected"
        assert verdict(project, project.read("build/m.py")) == "accepted"


def test_a_module_that_is_not_up_to_date_is_not_audited(project):
    project.spec("m", ADULT)
    ran = project.run("audit", "--format", "json")
    assert (ran.code, ran.rules, ran.json[0]["status"]) == (1, ["missing"], "incomplete")
    project.adopt("m", ADULT_CODE)
    project.edit("specs/m.yaml", "adult(17)", "adult(16)")
    ran = project.run("audit")
    assert ran.code == 1
    assert all(words in ran.out for words in ("m is stale", "specc build m", "m: not audited"))
    assert project.run("audit", "nothing").code == 2


@pytest.mark.slow
def test_code_that_the_gate_no_longer_accepts_is_not_called_free_of_gaps(project):
    project.spec("m", ADULT)
    project.adopt("m", "import math\n" + ADULT_CODE.replace("age >=", "math.floor(age) >="))
    project.write("pyproject.toml", project.read("pyproject.toml") + 'stdlib = ["re"]\n')
    ran = project.run("audit", "--format", "json")
    assert (ran.code, ran.rules) == (1, ["not-accepted"])


@pytest.mark.slow
def test_answers_that_cannot_be_compared_are_not_called_free_of_gaps(project):
    spec = """
        types: from collections.abc import Callable
        functions:
          - signature: "def adder(n: int) -> Callable[[int], int]"
            examples: [adder(2)(2) == 4]
    """
    ran, result = audited(project, spec, "def adder(n):\n    return lambda x: x + n\n")
    assert (ran.code, ran.rules, result["status"]) == (1, ["undecided"], "incomplete")
