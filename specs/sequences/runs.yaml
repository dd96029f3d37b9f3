# yaml-language-server: $schema=../../specc/spec/schema.json
description: Run-length encoding.

functions:
  - signature: "def encode_runs(text: str) -> list[tuple[str, int]]"
    description: Return each run of equal characters as (character, count).
    postconditions:
      - '"".join(char * count for char, count in result) == text'
      - all(len(char) == 1 and count >= 1 for char, count in result)
      - all(a[0] != b[0] for a, b in zip(result, result[1:]))
    examples:
      - encode_runs("aaba") == [("a", 2), ("b", 1), ("a", 1)]
      - encode_runs("") == []
    holdout:
      - encode_runs("zzz") == [("z", 3)]

  - signature: "def decode_runs(runs: list[tuple[str, int]]) -> str"
    description: Repeat each character count times, and join them.
    preconditions:
      - all(len(char) == 1 and count >= 1 for char, count in runs)
    postconditions:
      - list(result) == [char for char, count in runs for _ in range(count)]
    examples:
      - decode_runs([("a", 2), ("b", 1)]) == "aab"
    holdout:
      - decode_runs([]) == ""

invariants:
  - for_all: "text: str"
    holds: decode_runs(encode_runs(text)) == text
