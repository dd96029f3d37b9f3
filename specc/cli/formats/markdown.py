"""For a pull-request comment or a job summary: all the results of a command, as one document."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specc.cli.formats import RANKS, Output, label, location, plain, rank
from specc.emit.markdown import block, code, text
from specc.findings import Finding

LIMIT = 60_000
"""In bytes. GitHub takes 65,536 characters in a comment, and 1 MiB in a job summary."""
_LONGEST_MESSAGE = 2_000
_LONGEST_CODE = 20_000
_SUMMARY = RANKS["warning"]
_CODE = max(RANKS.values()) + 1
_SUMMARY_LINES = 20  # further lines of a long summary are the first to be left out
_ROOM_FOR_NOTICE = 300


class _Part(NamedTuple):
    rank: int
    """When not everything fits, the highest ranks are left out."""
    text: str
    kind: str = ""


def document(outputs: Sequence[Output]) -> str:
    """The least severe parts are left out if need be, and a last line says how many."""
    parts = [
        part._replace(text=plain(part.text))
        for output in outputs
        for part in _parts(output, is_last=output is outputs[-1])
    ]
    by_rank = sorted(range(len(parts)), key=lambda index: parts[index].rank)
    sizes = itertools.accumulate(len(parts[index].text.encode()) for index in by_rank)
    fitting = sum(size <= LIMIT - _ROOM_FOR_NOTICE for size in sizes)
    kept = "".join(parts[index].text for index in sorted(by_rank[:fitting]))
    return (kept + _notice([parts[index] for index in by_rank[fitting:]])).lstrip("\n")


def _parts(output: Output, is_last: bool) -> Iterator[_Part]:
    """Each part ends with a line break, and starts with an empty line unless it continues a list."""
    findings = sorted(output.findings, key=rank)
    if output.title:
        # The last title sums up the command, so it is always kept. Others are kept with their first part.
        title_rank = -1 if is_last else min([_SUMMARY, *map(rank, findings)])
        yield _Part(title_rank, f"\n### {_inline(output.title)}\n")
    for index, line in enumerate(output.lines):
        gap = "\n" if index == 0 else ""
        yield _Part(_SUMMARY if index < _SUMMARY_LINES else _CODE, f"{gap}- {_inline(line)}\n")
    for finding in findings:
        yield _Part(rank(finding), "".join(f"\n{each}\n" for each in _finding(finding)), label(finding))
    if output.code:
        yield _Part(_CODE, f"\n{block(_shorten(output.code, _LONGEST_CODE))}\n")


def _notice(left_out: Sequence[_Part]) -> str:
    if not left_out:
        return ""
    kinds = [part.kind for part in left_out]
    counts = ", ".join(f"{kind}: {kinds.count(kind):,}" for kind in RANKS if kind in kinds)
    findings = f" These findings are left out: {counts}." if counts else ""
    return f"\n---\n\n**Not everything fits here.**{findings} Use `--format text` to see it all.\n"


def _finding(finding: Finding) -> Iterator[str]:
    where = f" ({code(location(finding))})" if location(finding) else ""
    yield from _paragraph(f"**{label(finding).capitalize()}:**", finding.message, where)
    if finding.call:
        yield block(_shorten(finding.call))
    if finding.help:
        yield from _paragraph("Help:", finding.help, "")


def _paragraph(prefix: str, words: str, suffix: str) -> Iterator[str]:
    """Lines after the first keep their layout, since they are often code."""
    first, _, rest = words.partition("\n")
    yield f"{prefix} {_inline(first)}{suffix}"
    if rest.strip():
        yield block(_shorten(rest.lstrip("\n")), "")


def _inline(line: str) -> str:
    """Messages put code between backticks."""
    pieces = re.split(
        r"(?<![^\s(])`([^`]+)`(?![^\s).,:;?])", re.sub(r"\s*\n\s*", " ", _shorten(line).strip())
    )
    return "".join(
        code(piece) if index % 2 else re.sub(r"[^ ](?:.*[^ ])?", _escape_prose, piece)
        for index, piece in enumerate(pieces)
    )


def _escape_prose(found: re.Match[str]) -> str:
    """GitHub would also make a link of an address, and a picture of the `:100:` in a slice."""
    unlinked = re.sub(r":(?=//)|(?<=www)\.", r"\\\g<0>", text(found[0]))
    return re.sub(r":(?=[\w+-]+:)", ":<!-- -->", unlinked)


def _shorten(words: str, longest: int = _LONGEST_MESSAGE) -> str:
    extra = len(words) - longest
    return f"{words[:longest]} ... ({extra:,} more characters)" if extra > 0 else words
