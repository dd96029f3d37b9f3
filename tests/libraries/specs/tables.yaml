description: From the documentation of NumPy and pandas.
types: |
  import numpy as np
  import numpy.typing as npt
  import pandas as pd

functions:
  - signature: "def cumsum(a: npt.NDArray[np.float64]) -> npt.NDArray[np.float64]"
    preconditions: a.ndim == 1
    postconditions: result == approx(list(itertools.accumulate(a)))
    examples: cumsum(np.array([1.0, 2.5])) == np.array([1.0, 3.5])

  - signature: "def drop_duplicates(frame: pd.DataFrame) -> pd.DataFrame"
    description: The first row of each brand.
    postconditions: |
      result == frame.iloc[[frame["brand"].tolist().index(brand) for brand in dict.fromkeys(frame["brand"])]]
    examples: |
      frame = pd.DataFrame({"brand": ["Yum", "Indomie"], "rating": [4.0, 3.5]})
      drop_duplicates(frame) == frame

  - signature: "def fillna(series: pd.Series, value: float) -> pd.Series"
    postconditions: result.tolist() == [value if math.isnan(x) else x for x in series]
    examples: fillna(pd.Series([1.5, None]), 0.0) == pd.Series([1.5, 0.0])
