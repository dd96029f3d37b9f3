"""The records that the barriers and the office send."""

from decimal import Decimal
from enum import Enum
from typing import Annotated, Self

from pydantic import AwareDatetime, BaseModel, Field, model_validator

Money = Annotated[Decimal, Field(ge=0, le=1000, decimal_places=2)]


class Permit(Enum):
    NONE = "none"
    RESIDENT = "resident"
    STAFF = "staff"


class Tariff(BaseModel, frozen=True):
    """The prices of one car park."""

    hourly: Money
    daily_cap: Money
    free_minutes: int = Field(default=15, ge=0, le=120)


class Stay(BaseModel, frozen=True):
    """One visit, by the clock on the barrier."""

    entered: AwareDatetime
    left: AwareDatetime
    permit: Permit = Permit.NONE

    @model_validator(mode="after")
    def _left_after_entering(self) -> Self:
        if self.left.timestamp() < self.entered.timestamp():
            raise ValueError("a car cannot leave before it has entered")
        return self
