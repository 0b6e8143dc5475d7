"""Option prices and implied volatilities over broadcast arrays.

Time is in years; rates, yields and volatilities are annual fractions, compounded continuously.
Only the four names below are public.
"""

from optagent.quant.american import american_iv, american_price
from optagent.quant.european import european_iv, european_price

__all__ = ["american_iv", "american_price", "european_iv", "european_price"]
