"""Runs code under the conditions of its spec: in the gate, in generated tests and in vendored wrappers.

These files and those of `specc.search` are joined into one support file, which the generated tests import and
the gate runs. So they import only each other, the standard library and Hypothesis, always with `from`, and no
two of them define the same name.
"""
