description: How long a car was parked.

types: |
  from parking.models import Stay

helpers: |
  from datetime import datetime

  def between(entered, left):
      return Stay(entered=datetime.fromisoformat(entered), left=datetime.fromisoformat(left))

functions:
  - signature: "def minutes_parked(stay: Stay) -> int"
    description: The whole minutes that really passed, even if the clocks changed during the stay.
    preconditions: 2000 <= stay.entered.year <= stay.left.year <= 2100
    postconditions: -1 < stay.left.timestamp() - stay.entered.timestamp() - 60 * result < 60
    examples:
      - minutes_parked(between('2026-05-04T09:00+02:00', '2026-05-04T10:30:59+02:00')) == 90
