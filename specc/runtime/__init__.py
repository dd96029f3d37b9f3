"""What checks a module against its lowered spec: in the gate, and in the generated tests.

`specc.lower.support` joins these files into the one support file that the tests import, and the gate runs
that file. So they import only each other, the standard library and Hypothesis, always with `from`, and no
two of them define the same name.
"""
