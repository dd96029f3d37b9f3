"""`specc report`: one HTML page of specs, code and evidence. It runs no code and no model."""

from pathlib import Path

from specc.findings import Finding, SpeccError
from specc.project import disk, layout
from specc.project.settings import Settings
from specc.review.report.overview import gather
from specc.review.report.page import OPENING, render
from specc.review.report.views import Overview

__all__ = ["Overview", "gather", "render", "save"]


def save(settings: Settings, page: str, path: Path | None) -> Path:
    """Write `page` at `path`, or in `.specc/`. Of the user's files, only an earlier report is replaced."""
    if path is None:
        path = layout.private_folder(settings) / "report.html"
    elif path.is_file() and not _replaceable(path):
        message = f"cannot write {path}: it exists, and is not a report"
        raise SpeccError(Finding("report", "cannot-write", message, help="delete it, or choose another name"))
    disk.write_atomic(path, page)
    return path


def _replaceable(path: Path) -> bool:
    with disk.explained("read", path), path.open(errors="replace") as file:
        return file.read(len(OPENING)) in ("", OPENING)
