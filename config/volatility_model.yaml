# Written by scripts/fit_volatility.py. docs/forecast.md explains each key.
format: 1
fitted_on: 503 stocks, 2019-01-03 to 2022-12-30
windows: [5, 21, 63, 252]
horizons:
- days: 1
  intercept: -0.0866
  slopes: [0.4821, 0.2125, 0.1759, 0.1295]
- days: 5
  intercept: -0.0967
  slopes: [0.3785, 0.2246, 0.2045, 0.1924]
- days: 10
  intercept: -0.1049
  slopes: [0.3182, 0.2264, 0.2234, 0.232]
- days: 21
  intercept: -0.1181
  slopes: [0.2495, 0.2409, 0.2412, 0.2684]
- days: 42
  intercept: -0.1185
  slopes: [0.2322, 0.257, 0.2253, 0.2855]
- days: 63
  intercept: -0.1189
  slopes: [0.2003, 0.3092, 0.1888, 0.3017]
- days: 126
  intercept: -0.0935
  slopes: [0.2246, 0.3712, 0.0544, 0.3498]
move_levels: [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85,
  0.9, 0.95, 0.975, 0.99, 0.995, 0.999]
move_quantiles: [-7.879, -4.796, -3.697, -2.562, -1.869, -1.271, -0.937, -0.697, -0.351, -0.078, 0.161,
  0.393, 0.636, 0.92, 1.098, 1.326, 1.691, 2.044, 2.523, 2.91, 3.858]
