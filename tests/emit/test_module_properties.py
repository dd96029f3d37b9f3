from hypothesis import given, settings
from hypothesis import strategies as st

from specc.emit.module import assemble
from specc.pycode.digest import code_digest
from specc.spec.unit_code import leftovers, split
from tests.emit.support import function, run, spec_of

NAMES = ["f", "g", "h"]
HELPERS = ["a", "_a", "_a_2", "b", "_b", "len", "_K", "math"]
SHAPES = [
    ("{name} = {value}", "{name}"),
    ("{name}: int = {value}  # a note", "{name}"),
    ("# Above.\ndef {name}():\n    return {value}", "{name}()"),
    ("def {name}(x={value}): return x", "{name}()"),
    ("class {name}:\n    size = {value}", "{name}.size"),
    ("{name} = []\n{name}.append({value})", "{name}[0]"),
    ("{name} = {{}}", "{name}.setdefault(0, {value})"),
    ("from math import floor as {name}", "{name}({value})"),
    ("import operator as {name}", "{name}.neg({value})"),
    ("{name} = {value}", "int(f'{{{name}}}')"),
]


PROSE = st.lists(st.sampled_from([*"\"\\\n \t\r'#é\0", '"""', "word " * 9]), max_size=9).map("".join)


@st.composite
def unit_code(draw, name):
    lines, value = [], draw(st.sampled_from("12"))
    for helper in draw(st.lists(st.sampled_from(HELPERS), max_size=3, unique=True)):
        shapes = SHAPES[:-1] if "'" in value else SHAPES
        line, value = (part.format(name=helper, value=value) for part in draw(st.sampled_from(shapes)))
        lines.append(line)
    return "\n".join([*lines, f"def {name}():", f"    return {value}", ""])


@settings(max_examples=25, deadline=None, database=None, derandomize=True)
@given(prose=PROSE, changed=st.sampled_from(NAMES), data=st.data())
def test_units_written_apart_share_a_module(prose, changed, data):
    spec = spec_of(
        *(function(f"def {name}() -> int", prose) for name in NAMES), types="_K = 0", description=prose
    )
    code = {name: data.draw(unit_code(name)) for name in NAMES}

    source = assemble(spec, code)
    parts = split(spec, source)
    assert_same_answers(source, code)
    assert assemble(spec, parts) == source and not leftovers(spec, source)
    assert all(code_digest(name, parts[name]) == code_digest(name, code[name]) for name in NAMES)

    kept = set(NAMES) - {changed}
    code[changed] = data.draw(unit_code(changed))
    source = assemble(spec, {**parts, changed: code[changed]}, keep=kept)
    after = split(spec, source)
    assert_same_answers(source, code)
    assert all(after[name] == parts[name] for name in kept)
    assert assemble(spec, after) == source


def assert_same_answers(source, code):
    module = run(source)
    assert [module[name]() for name in NAMES] == [run(code[name])[name]() for name in NAMES]
