from tests.contracts.support import check_function

SIGNATURE = "def known(orders: pd.DataFrame, stock: pd.DataFrame) -> int"
BODY = "return int(orders['item'].isin(stock[stock.columns[0]]).sum())"


def checked(stock, **keys):
    example = f"known(pd.DataFrame({{'item': [1, 2]}}), pd.DataFrame({stock})) >= 0"
    keys = {
        "types": "import pandas as pd",
        "examples": [example],
        "sources": ["examples", "mutations"],
        **keys,
    }
    return check_function(SIGNATURE, BODY, budget=80, **keys)


def test_a_frame_never_gets_the_columns_of_another_parameter():
    checked({"code": [2, 3]}).passes(40)


def test_frames_with_the_same_columns_are_still_made_equal():
    checked({"item": [700, 800]}, postconditions=["not (len(stock) and orders.equals(stock))"]).fails(
        "postcondition"
    )
