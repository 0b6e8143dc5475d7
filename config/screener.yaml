# What a contract must meet to be a candidate. Each key is also a flag of `analyze`.
format: 1
min_open_interest: 100   # 0 waives the filter
min_volume: 25           # 0 waives the filter
max_spread: 0.15         # ask minus bid, as a fraction of the mid
min_delta: 0.15          # absolute
max_delta: 0.85
max_iv_ratio: 1.5        # the expiry's at-the-money IV over the volatility forecast
allow_earnings: false    # whether to enter within a trading day of earnings
