"""The figures for the end of a day."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy

from parking.models import Stay, Tariff
from parking.rules.duration import minutes_parked
from parking.rules.fees import discounted, full_fee


class Takings(NamedTuple):
    total: Decimal
    median_minutes: float


def amount_due(stay: Stay, tariff: Tariff) -> Decimal:
    return discounted(full_fee(minutes_parked(stay), tariff), stay.permit)


def takings(stays: Sequence[Stay], tariff: Tariff) -> Takings:
    total = sum((amount_due(stay, tariff) for stay in stays), Decimal(0))
    minutes = [minutes_parked(stay) for stay in stays]
    return Takings(total, float(numpy.median(minutes)) if minutes else 0.0)
