description: From the documentation of `textwrap`.
dependencies: textwrap
types: from collections.abc import Callable
helpers: |
  def collapsed(text):
      return " ".join(text.split())

functions:
  - signature: "def wrap(text: str, width: int = 70) -> list[str]"
    preconditions: width > 0
    postconditions:
      - all(len(line) <= width for line in result)
      - all("\n" not in line and "\t" not in line for line in result)
      - '"".join("".join(result).split()) == "".join(text.split())'
    examples: wrap("The quick brown fox", 10) == ["The quick", "brown fox"]

  - signature: "def shorten(text: str, width: int) -> str"
    preconditions: width >= len("[...]")
    postconditions:
      - len(result) <= width
      - result == collapsed(text) or len(collapsed(text)) > width
      - result.endswith("[...]") or len(collapsed(text)) <= width
      - collapsed(text).startswith(result.removesuffix("[...]").rstrip())
    examples:
      - shorten("Hello  world!", width=12) == "Hello world!"
      - shorten("Hello  world!", width=11) == "Hello [...]"

  - signature: "def indent(text: str, prefix: str, predicate: Callable[[str], bool] | None = None) -> str"
    postconditions: |
      result == "".join(
          prefix + line if (predicate or str.strip)(line) else line for line in text.splitlines(True)
      )
    examples: indent("hello\n\nworld", "  ") == "  hello\n\n  world"
