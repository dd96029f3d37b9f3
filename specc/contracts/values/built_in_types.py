"""A quick test of a value against an annotation that is made of built-in types, such as `list[int | str]`.

Nearly every input and result has such a type. A value that fails the test may still fit, as an int fits
`float`, so `TypeChecker` then decides.
"""

import functools
import types
from collections.abc import Callable
from typing import Any

Test = Callable[[Any], bool]

_SCALAR_TYPES = (int, float, str, bool, bytes, type(None))


def surely_fits(value: Any, annotation: Any) -> bool:
    """Whether the value, and everything in it, has exactly the built-in types that the annotation names."""
    test = _test_for(annotation)
    return test is not None and test(value)


def is_built_in(annotation: Any) -> bool:
    """Whether it names only the commonest scalar types, and lists, tuples, sets and dicts of those."""
    return _test_for(annotation) is not None


def _test_for(annotation: Any) -> Test | None:
    if type(annotation) not in (type, types.GenericAlias, types.UnionType):
        return None
    try:
        return _new_test(annotation)
    except TypeError:  # It cannot be hashed, because of the metadata in an `Annotated`.
        return None


@functools.cache
def _new_test(annotation: Any) -> Test | None:
    if kinds := _scalar_types(annotation):
        return lambda value: type(value) in kinds
    if type(annotation) is types.UnionType:
        return _union_test(annotation.__args__)
    if type(annotation) is not types.GenericAlias:
        return None
    origin, arguments = annotation.__origin__, annotation.__args__
    if origin is dict and len(arguments) == 2:
        return _dict_test(*arguments)
    if origin in (list, set, frozenset) and len(arguments) == 1:
        return _collection_test(origin, arguments[0])
    if origin is tuple and len(arguments) == 2 and arguments[1] is ...:
        return _collection_test(tuple, arguments[0])
    return _tuple_test(arguments) if origin is tuple else None


def _scalar_types(annotation: Any) -> frozenset[type]:
    """The options of a scalar type or of a union of them. For any other annotation, it is empty."""
    options = annotation.__args__ if type(annotation) is types.UnionType else (annotation,)
    return frozenset(options if all(map(_is_scalar_type, options)) else ())


def _is_scalar_type(annotation: Any) -> bool:
    return type(annotation) is type and annotation in _SCALAR_TYPES


def _tests_for(annotations: tuple[Any, ...]) -> list[Test] | None:
    tests = [test for test in map(_test_for, annotations) if test is not None]
    return tests if len(tests) == len(annotations) else None


def _union_test(options: tuple[Any, ...]) -> Test | None:
    tests = _tests_for(options)
    if tests is None:
        return None
    return lambda value: any(test(value) for test in tests)


def _tuple_test(fields: tuple[Any, ...]) -> Test | None:
    tests = _tests_for(fields)
    if tests is None:
        return None

    def fits(value: Any) -> bool:
        if type(value) is not tuple or len(value) != len(tests):
            return False
        return all(test(item) for test, item in zip(tests, value, strict=True))

    return fits


def _items_test(annotation: Any) -> Test | None:
    """A test of all the items of a collection."""
    if kinds := _scalar_types(annotation):
        return lambda items: kinds.issuperset(map(type, items))
    test = _test_for(annotation)
    if test is None:
        return None
    return lambda items: all(map(test, items))


def _collection_test(kind: type, item: Any) -> Test | None:
    items_fit = _items_test(item)
    if items_fit is None:
        return None
    return lambda value: type(value) is kind and items_fit(value)


def _dict_test(key: Any, item: Any) -> Test | None:
    keys_fit, items_fit = _items_test(key), _items_test(item)
    if keys_fit is None or items_fit is None:
        return None
    return lambda value: type(value) is dict and keys_fit(value) and items_fit(value.values())
