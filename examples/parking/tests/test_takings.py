from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from parking.models import Permit, Stay, Tariff
from parking.takings import amount_due, takings

TARIFF = Tariff(hourly=Decimal("2.50"), daily_cap=Decimal("18.00"))


def stay(day, entered, left, permit=Permit.NONE):
    times = [datetime(2026, 3, day, hour, tzinfo=ZoneInfo("Europe/Berlin")) for hour in (entered, left)]
    return Stay(entered=times[0], left=times[1], permit=permit)


def test_the_hour_that_the_clocks_skip_is_not_charged():
    assert amount_due(stay(28, 1, 4), TARIFF) == Decimal("7.50")
    assert amount_due(stay(29, 1, 4), TARIFF) == Decimal("5.00")


def test_a_days_takings():
    stays = [stay(2, 8, 20), stay(2, 9, 10, Permit.RESIDENT), stay(2, 9, 17, Permit.STAFF)]
    assert takings(stays, TARIFF) == (Decimal("19.88"), 480)
