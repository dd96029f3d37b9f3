"""The layout that `specc init` proposes to a project that already has a package."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from specc.project.settings import read_pyproject

ARTIFACTS = "generated"
_SETUP_FILES = ("setup.py", "setup.cfg")
_NOT_THE_PRODUCT = ("benchmarks", "docs", "examples", "scripts", "test", "tests", "tools")


class ExistingPackage(NamedTuple):
    name: str
    parent: str
    """The folder that holds the package: `src` or `.`."""


def is_distribution(root: Path) -> bool:
    """Whether pip can install this folder, in which case a build backend may write into `build/`."""
    document = read_pyproject(root)
    return "project" in document or "build-system" in document or _has_setup_file(root)


def find_package(root: Path) -> ExistingPackage | None:
    """The package that is named after the project, or else its only package."""
    packages = [
        ExistingPackage(init.parent.name, parent)
        for parent in ("src", ".")
        for init in sorted((root / parent).glob("*/__init__.py"))
        if init.parent.name.isidentifier() and init.parent.name not in ("src", *_NOT_THE_PRODUCT)
    ]
    project_name = str(read_pyproject(root).get("project", {}).get("name", ""))
    for package in packages:
        if package.name.lower() == re.sub(r"[-_.]+", "_", project_name).lower():
            return package
    return packages[0] if len(packages) == 1 else None


def layout_lines(root: Path, package: ExistingPackage) -> list[str]:
    """Lines for pyproject.toml that put built modules inside the package."""
    lines = ["[tool.specc]", f'out = "{package.parent}"', f'artifacts = "{ARTIFACTS}"']
    if package.parent == "." and _setuptools_guesses_packages(root, read_pyproject(root)):
        reason = f"# Otherwise setuptools takes specs/ and {ARTIFACTS}/ for packages, and refuses to build."
        lines += ["", reason, "[tool.setuptools.packages.find]", f'include = ["{package.name}*"]']
    return lines


def _setuptools_guesses_packages(root: Path, document: Mapping[str, Any]) -> bool:
    backend = document.get("build-system", {}).get("build-backend", "setuptools")
    if "project" not in document or not backend.startswith("setuptools") or _has_setup_file(root):
        return False
    return {"packages", "py-modules", "package-dir"}.isdisjoint(
        document.get("tool", {}).get("setuptools", {})
    )


def _has_setup_file(root: Path) -> bool:
    return any((root / name).is_file() for name in _SETUP_FILES)
