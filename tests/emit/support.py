"""Specs for the tests of the emitter, the extractor and the prompts."""

import ast

from specc.spec.model import Class, Code, Example, Function, Spec


def codes(*texts):
    return tuple(map(Code, texts))


def examples(*texts):
    return tuple(map(Example, codes(*texts)))


def _name(signature):
    return ast.parse(f"{signature}: ...").body[0].name


def function(signature, description="", **keys):
    return Function(_name(signature), Code(signature), description, **keys)


def klass(signature, *methods, attributes=(), **keys):
    declared = tuple((name, Code(annotation)) for name, annotation in dict(attributes).items())
    return Class(_name(signature), Code(signature), attributes=declared, methods=methods, **keys)


def spec_of(*units, name="pkg.mod", types="", helpers="", uses=(), dependencies=(), **keys):
    return Spec(
        name,
        f"specs/{name.replace('.', '/')}.yaml",
        types=Code(types),
        helpers=Code(helpers),
        uses=codes(*uses),
        dependencies=codes(*dependencies),
        classes=tuple(unit for unit in units if isinstance(unit, Class)),
        functions=tuple(unit for unit in units if isinstance(unit, Function)),
        **keys,
    )


def run(source):
    """The namespace of a module that a test wrote itself."""
    namespace = {"__name__": __name__}
    exec(compile(source, "<test>", "exec", dont_inherit=True), namespace)
    return namespace
