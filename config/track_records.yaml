# Written by scripts/measure_strategies.py. docs/evidence.md gives the method.
format: 1
records:
- signals: 20313
  hit_rate: 0.576281
  base_rate: 0.554086
  same_day_rate: 0.569642
  mean_return: 0.006396
  excess_return: 0.001405
  excess_return_ci:
  - -0.002798
  - 0.005608
  independent_periods: 33.3
  strategy: oversold_rebound
  direction: long_call_observation
  thresholds:
    max_rsi: 35.0
    max_williams_r: -85.0
    min_ema_gap: 0.045
    min_lower_closes: 3
  universe: S&P 500 members of 2026
  simulated: false
  tickers: 503
  first_day: '2018-01-30'
  last_day: '2026-02-03'
  horizon_days: 14
  sessions_held: 10
  edge: false
- signals: 51172
  hit_rate: 0.535762
  base_rate: 0.555319
  same_day_rate: 0.534747
  mean_return: 0.002525
  excess_return: -0.000771
  excess_return_ci:
  - -0.002682
  - 0.001139
  independent_periods: 53.0
  strategy: momentum_breakout
  direction: long_call_observation
  thresholds:
    channel_days: 55
    min_break: 0.0
    target_atrs: 2.0
  universe: S&P 500 members of 2026
  simulated: false
  tickers: 503
  first_day: '2018-03-22'
  last_day: '2026-02-03'
  horizon_days: 14
  sessions_held: 10
  edge: false
- signals: 25474
  hit_rate: 0.415522
  base_rate: 0.443642
  same_day_rate: 0.42786
  mean_return: 0.007672
  excess_return: 0.002215
  excess_return_ci:
  - -0.001702
  - 0.006131
  independent_periods: 31.2
  strategy: breakdown_continuation
  direction: long_put_observation
  thresholds:
    channel_days: 55
    min_break: 0.0
    target_atrs: 2.0
  universe: S&P 500 members of 2026
  simulated: false
  tickers: 503
  first_day: '2018-03-22'
  last_day: '2026-02-03'
  horizon_days: 14
  sessions_held: 10
  edge: false
