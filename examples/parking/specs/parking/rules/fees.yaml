description: What a stay costs.

types: |
  from decimal import Decimal

  from parking.models import Permit, Tariff
  from parking.money import to_cents

helpers: |
  CITY = Tariff(hourly=Decimal('2.50'), daily_cap=Decimal('18.00'))

functions:
  - signature: "def full_fee(minutes: int, tariff: Tariff) -> Decimal"
    description: >
      A stay of up to free_minutes is free. Otherwise every started hour is charged,
      but each 24 hours cost at most the daily cap.
    preconditions: 0 <= minutes <= 60 * 24 * 90
    postconditions:
      - 0 <= result <= tariff.daily_cap * (minutes // 1440 + 1)
      - result == 0 or minutes > tariff.free_minutes
    examples:
      - full_fee(15, CITY) == 0
      - full_fee(61, CITY) == Decimal('5.00')
      - full_fee(25 * 60, CITY) == Decimal('20.50')

  - signature: "def discounted(fee: Decimal, permit: Permit) -> Decimal"
    description: Residents pay three quarters of the fee, rounded to a cent, and staff pay nothing.
    preconditions: fee.is_finite() and 0 <= fee <= 100_000 and fee == to_cents(fee)
    postconditions:
      - 0 <= result <= fee and result == to_cents(result)
      - result == fee or permit != Permit.NONE
    examples:
      - discounted(Decimal('10.00'), Permit.RESIDENT) == Decimal('7.50')
      - discounted(Decimal('10.00'), Permit.STAFF) == 0
