"""A compiler from YAML specs to checked Python. See `specc.api`, and `%load_ext specc` in IPython."""

TYPE_CHECKING = False  # every command starts here, so not even `typing` is imported
if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from specc import api
    from specc.findings import SpeccError

__all__ = ["SpeccError", "api", "load_ipython_extension"]


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Add the `%%specc` cell magic."""
    from specc.notebook import SpeccMagics

    shell.register_magics(SpeccMagics)


if not TYPE_CHECKING:

    def __getattr__(name):
        from importlib import import_module

        if name == "api":
            return import_module("specc.api")
        if name == "SpeccError":
            return import_module("specc.findings").SpeccError
        raise AttributeError(f"module 'specc' has no attribute {name!r}")
