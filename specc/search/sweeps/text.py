"""Text that code tends to get wrong: numbers at their bounds, other scripts, and pairs that look alike."""

import itertools
import re
from collections.abc import Iterator

from specc.search.boundaries import MOST_LITERALS, interleaved
from specc.search.pieces import Piece, first_of_each_role
from specc.search.sweeps.base import Base, Sweep

_USUAL_BOUNDS = (0, 9, 12, 23, 31, 59, 60, 99, 255, 999, 65_535, 2**31 - 1, 2**32 - 1, 2**53)
"""Each is tried with the number after it. A pattern such as `25[0-5]` holds a bound but no literal."""
_NUMBER_FORMS = ("0{}", "+{}", "-{}", "{}_0", " {}", "{} ", "{}\n", "{}.0", "{}e1", "")
"""`int`, `float`, `isdigit` and patterns disagree about these."""
_ISO_DATES = (
    "2024-02-29",
    "2023-02-29",
    "1900-02-29",
    "2000-02-29",
    "2024-02-30",
    "2024-04-31",
    "2023-12-31",
)
MOST_NUMBERS = 6  # In one text. That is enough for a date with a time.

_STAND_INS = {
    "[0-9]": "٣²３",  # `isdigit` accepts all three, and `int` refuses the second.
    "[a-z]": "éßıſ中",  # Each changes its length or becomes ASCII in another case, or has no case.
    "[A-Z]": "Éİ\N{KELVIN SIGN}",
    " ": "\t\n\N{NO-BREAK SPACE}",
    "\n": "\r\f\N{LINE SEPARATOR}",  # `splitlines` breaks at these too.
}
_LOOK_ALIKES = (
    ("a", "A"),
    ("ß", "ss"),
    ("ß", "SS"),
    ("é", "e\N{COMBINING ACUTE ACCENT}"),
    ("é", "É"),
    ("ς", "σ"),
    ("ı", "i"),
    ("İ", "i"),
    ("ﬁ", "fi"),
    ("ａ", "a"),
    ("É", "e\N{COMBINING ACUTE ACCENT}"),
    ("é", "e"),
)
"""Pairs that are equal under some of `lower`, `upper`, `casefold`, NFC and NFKC, and not under the others."""
MOST_PAIRS = 8  # Of the places in one input.


def numbers_in_text(base: Base) -> Sweep:
    """Take each number in a text to the literals and the usual bounds, and write it in other ways."""
    literals = [abs(each) + step for each in base.constants[int][:MOST_LITERALS] for step in (0, 1, -1)]
    bounds = dict.fromkeys([*literals, *(each + step for each in _USUAL_BOUNDS for step in (0, 1))])

    def replacing(piece: Piece, found: re.Match[str], texts: list[str]) -> Sweep:
        for text in texts:
            yield {piece.path: piece.value[: found.start()] + text + piece.value[found.end() :]}

    sweeps = []
    for piece in first_of_each_role(each for each in base.of_type(str) if re.search("[0-9]", each.value)):
        if date := re.search("[0-9]{4}-[0-9]{2}-[0-9]{2}", piece.value):
            sweeps.append(replacing(piece, date, list(_ISO_DATES)))
        for number in itertools.islice(re.finditer("[0-9]+", piece.value), MOST_NUMBERS):
            # Two digits, or a leading zero, suggest a field of fixed width.
            width = len(number[0]) if len(number[0]) == 2 or number[0].startswith("0") else 1
            forms = [form.format(number[0]) for form in _NUMBER_FORMS]
            sweeps.append(replacing(piece, number, [str(bound).zfill(width) for bound in bounds] + forms))
    yield from interleaved(sweeps)


def other_scripts(base: Base) -> Sweep:
    """Put a character from outside ASCII in place of the first and the last one of its kind."""
    for piece in first_of_each_role(base.of_type(str)):
        text = piece.value
        yield {piece.path: text + "\n"}  # `$` matches before a last newline.
        for pattern, characters in _STAND_INS.items():
            positions = [found.start() for found in re.finditer(pattern, text)]
            for at, character in itertools.product(positions[:1] + positions[1:][-1:], characters):
                yield {piece.path: text[:at] + character + text[at + 1 :]}


def look_alike_pairs(base: Base) -> Sweep:
    """Make two texts, or two words of one, differ only in their case or their normal form."""
    texts = first_of_each_role(base.of_type(str), count=2)
    pairs = sorted(itertools.combinations(texts, 2), key=_likelihood_of_comparison, reverse=True)
    for one, other in _in_both_orders():
        for first, second in pairs[:MOST_PAIRS]:
            # Adding to a valid text keeps its form, such as that of an address.
            yield {first.path: one + first.value, second.path: other + first.value}
            yield {first.path: one + first.value, second.path: other + second.value}
            yield {first.path: one, second.path: other}
        for piece in first_of_each_role(texts):
            gap = re.search(r"\W+|$", piece.value)
            assert gap is not None
            yield {piece.path: one + gap[0] + other}


def _in_both_orders() -> Iterator[tuple[str, str]]:
    yield from _LOOK_ALIKES
    yield from ((other, one) for one, other in _LOOK_ALIKES)


def _likelihood_of_comparison(pair: tuple[Piece, Piece]) -> tuple[bool, bool]:
    """Code is most likely to compare texts that are alike in the example, and then the items of one list."""
    one, other = pair
    return one.value.casefold() == other.value.casefold(), one.role == other.role
