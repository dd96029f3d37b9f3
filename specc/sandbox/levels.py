"""Names and descriptions for the confinement in force."""

from collections.abc import Collection

_FILES = "reads of the project and writes outside a scratch folder"
_CALLS = "the network and other programs"


def level(mechanisms: Collection[str]) -> str:
    """The level that the mechanisms reported by `kernel.probe` add up to."""
    if "landlock" in mechanisms and "seccomp" in mechanisms:
        return "kernel"
    return "partial" if mechanisms else "process"


def protection(mechanisms: Collection[str]) -> str:
    """What the kernel enforces, and what it does not."""
    if not mechanisms:
        return (
            "The kernel does not confine candidate code here: it runs in a separate, limited process without "
            "your environment's secrets and with Python-level checks, but it can read your files."
        )
    gap = " Its Landlock is too old to stop files from being emptied." if "old landlock" in mechanisms else ""
    if "seccomp" not in mechanisms:
        return f"The kernel denies candidate code {_FILES}; only Python-level checks deny it {_CALLS}.{gap}"
    if "landlock" in mechanisms or gap:
        return f"The kernel denies candidate code the network, other programs, {_FILES}.{gap}"
    return (
        f"The kernel denies candidate code {_CALLS}, but it can read your files, "
        "and only Python-level checks stop it from writing them."
    )
