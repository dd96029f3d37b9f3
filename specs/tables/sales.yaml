# yaml-language-server: $schema=../../specc/spec/schema.json
description: Summaries of a table of sales, with the columns `item` and `cents`.

dependencies:
  - pandas

types: |
  import pandas as pd

functions:
  - signature: "def totals(sales: pd.DataFrame) -> pd.DataFrame"
    description: Sum cents for each item. Return the same two columns, sorted by item, with a fresh index.
    preconditions:
      - sales["item"].notna().all()
      - sales["cents"].between(-10**9, 10**9).all()
    postconditions:
      - list(result.columns) == ["item", "cents"]
      - list(result.index) == list(range(len(result)))
      - list(result["item"]) == sorted(set(sales["item"]))
      - list(result["cents"]) == [sales["cents"][sales["item"] == item].sum() for item in result["item"]]
    examples:
      - |
        sales = pd.DataFrame({"item": ["tea", "bun", "tea"], "cents": [250, 180, 300]})
        totals(sales).values.tolist() == [["bun", 180], ["tea", 550]]
