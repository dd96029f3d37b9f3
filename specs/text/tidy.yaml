# yaml-language-server: $schema=../../specc/spec/schema.json
description: Fitting text on one line.

functions:
  - signature: "def squeeze(text: str) -> str"
    description: Join the words of the text with single spaces.
    postconditions:
      - result.split() == text.split()
      - result == "" or result.split(" ") == text.split()
    examples:
      - squeeze("  a \t b\n") == "a b"
      - squeeze("") == ""
    holdout:
      - squeeze("one\u00a0two") == "one two"

  - signature: "def truncate(text: str, width: int) -> str"
    description: Return text that fits in width unchanged. Cut longer text so that, with "..." added, it is width long.
    preconditions:
      - width >= 3
    postconditions:
      - len(result) == min(len(text), width)
      - result == text or len(text) > width and result.endswith("...") and text.startswith(result[:-3])
    examples:
      - truncate("hello world", 8) == "hello..."
      - truncate("hello", 5) == "hello"
    holdout:
      - truncate("four", 3) == "..."
