"""Rounding, as the accountants want it."""

from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")


def to_cents(amount: Decimal) -> Decimal:
    """Round to a whole cent. Half a cent goes up."""
    return amount.quantize(CENT, ROUND_HALF_UP)
