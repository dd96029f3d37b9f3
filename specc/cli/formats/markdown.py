"""For a pull-request comment or a job summary: all the results of a command, as one document."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specc.cli.formats import RANKS, Page, label, place, plain, rank
from specc.emit.markdown import block, code, text
from specc.findings import Finding

LIMIT = 60_000
"""In bytes. GitHub takes 65,536 characters in a comment, and 1 MiB in a job summary."""
_LONGEST_MESSAGE, _LONGEST_CODE = 2_000, 20_000
_SUMMARY, _CODE = RANKS["warning"], max(RANKS.values()) + 1
_ROOM_FOR_NOTICE = 300


class _Part(NamedTuple):
    rank: int
    """When not everything fits, the highest ranks go."""
    text: str
    kind: str = ""


def document(pages: Sequence[Page]) -> str:
    """The least grave parts are left out if need be, and a last line says how many."""
    parts = [
        part._replace(text=plain(part.text))
        for page in pages
        for part in _parts(page, is_last=page is pages[-1])
    ]
    gravest_first = sorted(range(len(parts)), key=lambda index: parts[index].rank)
    sizes = itertools.accumulate(len(parts[index].text.encode()) for index in gravest_first)
    fitting = sum(size <= LIMIT - _ROOM_FOR_NOTICE for size in sizes)
    kept = "".join(parts[index].text for index in sorted(gravest_first[:fitting]))
    return (kept + _notice([parts[index] for index in gravest_first[fitting:]])).lstrip("\n")


def _parts(page: Page, is_last: bool) -> Iterator[_Part]:
    """Each ends its line, and starts with an empty one unless it continues a list."""
    findings = sorted(page.findings, key=rank)
    if page.title:  # The last one sums the command up, and any other comes with the first part under it.
        yield _Part(-1 if is_last else min([_SUMMARY, *map(rank, findings)]), f"\n### {_words(page.title)}\n")
    for index, line in enumerate(page.lines):
        yield _Part(_SUMMARY if index < 20 else _CODE, "\n" * (not index) + f"- {_words(line)}\n")
    for finding in findings:
        yield _Part(rank(finding), "".join(f"\n{each}\n" for each in _finding(finding)), label(finding))
    if page.code:
        yield _Part(_CODE, f"\n{block(_cut(page.code, _LONGEST_CODE))}\n")


def _notice(left_out: Sequence[_Part]) -> str:
    if not left_out:
        return ""
    kinds = [part.kind for part in left_out]
    counts = ", ".join(f"{kind}: {kinds.count(kind):,}" for kind in RANKS if kind in kinds)
    findings = f" These findings are left out: {counts}." if counts else ""
    return f"\n---\n\n**Not everything fits here.**{findings} Use `--format text` to see it all.\n"


def _finding(finding: Finding) -> Iterator[str]:
    where = place(finding)
    yield from _passage(f"**{label(finding).capitalize()}:**", finding.message, where and f" ({code(where)})")
    if finding.call:
        yield block(_cut(finding.call))
    if finding.help:
        yield from _passage("Help:", finding.help, "")


def _passage(opening: str, words: str, ending: str) -> Iterator[str]:
    """Lines after the first keep their layout, since they are often code."""
    first, _, rest = words.partition("\n")
    yield f"{opening} {_words(first)}{ending}"
    if rest.strip():
        yield block(_cut(rest.lstrip("\n")), "")


def _words(line: str) -> str:
    """Messages put code between backticks."""
    pieces = re.split(r"(?<![^\s(])`([^`]+)`(?![^\s).,:;?])", re.sub(r"\s*\n\s*", " ", _cut(line).strip()))
    return "".join(
        code(piece) if index % 2 else re.sub(r"[^ ](?:.*[^ ])?", _inert, piece)
        for index, piece in enumerate(pieces)
    )


def _inert(found: re.Match[str]) -> str:
    """GitHub would also make a link of an address, and a picture of the `:100:` in a slice."""
    unlinked = re.sub(r":(?=//)|(?<=www)\.", r"\\\g<0>", text(found[0]))
    return re.sub(r":(?=[\w+-]+:)", ":<!-- -->", unlinked)


def _cut(words: str, longest: int = _LONGEST_MESSAGE) -> str:
    extra = len(words) - longest
    return f"{words[:longest]} ... ({extra:,} more characters)" if extra > 0 else words
