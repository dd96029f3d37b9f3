import numpy as np
import numpy.typing as npt
import pandas as pd


def cumsum(a: npt.NDArray[np.float64]) -> npt.NDArray[np.float64]:
    return np.cumsum(a)


def drop_duplicates(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop_duplicates("brand")


def fillna(series: pd.Series, value: float) -> pd.Series:
    return series.fillna(value)
