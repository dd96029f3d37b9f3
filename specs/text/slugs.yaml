# yaml-language-server: $schema=../../specc/spec/schema.json
description: Names that are safe in URLs and file names.

functions:
  - signature: "def slugify(text: str) -> str"
    description: Lower-case the text, find its runs of a-z and 0-9, and join them with hyphens.
    postconditions:
      - result == "-".join(re.findall("[a-z0-9]+", text.lower()))
    examples:
      - slugify("Hello, World!") == "hello-world"
      - slugify("  top_10 tips ") == "top-10-tips"
      - slugify("?") == ""
    holdout:
      - slugify("A--B") == "a-b"

invariants:
  - for_all: "text: str"
    says: A slug is its own slug.
    holds: slugify(slugify(text)) == slugify(text)
