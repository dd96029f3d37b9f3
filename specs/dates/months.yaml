# yaml-language-server: $schema=../../specc/spec/schema.json
description: Months and quarters.

uses:
  - dates.years

types: |
  from datetime import date

functions:
  - signature: "def days_in_month(year: int, month: int) -> int"
    description: The number of days in a month.
    preconditions:
      - 1 <= month <= 12
    postconditions:
      - month != 2 or result == (29 if is_leap_year(year) else 28)
      - month == 2 or result == (30 if month in (4, 6, 9, 11) else 31)
    examples:
      - days_in_month(2024, 2) == 29
      - days_in_month(2023, 4) == 30
    holdout:
      - days_in_month(1900, 2) == 28

  - signature: "def month_end(day: date) -> date"
    description: The last day of the same month.
    postconditions:
      - (result.year, result.month) == (day.year, day.month)
      - result.day == days_in_month(day.year, day.month)
    examples:
      - month_end(date(2024, 2, 10)) == date(2024, 2, 29)
    holdout:
      - month_end(date(9999, 12, 1)) == date(9999, 12, 31)

  - signature: "def quarter_of(day: date) -> int"
    description: The quarter of the year that the day is in, from 1 to 4.
    postconditions:
      - 3 * result - 2 <= day.month <= 3 * result
    examples:
      - quarter_of(date(2024, 3, 31)) == 1
      - quarter_of(date(2024, 4, 1)) == 2
    holdout:
      - quarter_of(date(2023, 12, 25)) == 4
