"""Runs code under the conditions of its spec.

Vendored wrappers get a few of these files joined into one, so those must keep the rules of `pycode.bundling`.
"""
