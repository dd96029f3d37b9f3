functions:
  - signature: "def count(text: str) -> dict[str, int]"
    examples:
      - count("aa") == {"a": 2}
