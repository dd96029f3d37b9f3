# yaml-language-server: $schema=../../specc/spec/schema.json
description: Years of the Gregorian calendar.

functions:
  - signature: "def is_leap_year(year: int) -> bool"
    description: Whether the year is divisible by 4 but not by 100, or is divisible by 400.
    postconditions:
      - result == (year % 400 == 0 if year % 100 == 0 else year % 4 == 0)
    examples:
      - is_leap_year(2024)
      - not is_leap_year(1900)
      - is_leap_year(2000)
    holdout:
      - not is_leap_year(2100)
