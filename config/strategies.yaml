# Each strategy's thresholds. A strategy from another package may be added under its own name.
format: 1
oversold_rebound:
  max_rsi: 35            # Wilder's RSI(14) is under this
  max_williams_r: -85    # Williams %R(14) is under this
  min_ema_gap: 0.045     # the close is more than this fraction under its EMA20
  min_lower_closes: 3    # in a row
momentum_breakout:
  channel_days: 55       # the close is above the highest high of this many earlier days
  min_break: 0.0         # by more than this fraction
  target_atrs: 2.0       # the target lies this many ATR(14) above the close
breakdown_continuation:
  channel_days: 55       # the close is below the lowest low of this many earlier days
  min_break: 0.0
  target_atrs: 2.0
