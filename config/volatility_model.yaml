format: 1
fitted_on: provisional values, not fitted
windows: [5, 21, 63, 252]
horizons:
- {days: 10, intercept: -0.4, slopes: [0.2, 0.25, 0.25, 0.25]}
move_levels: [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]
move_quantiles: [-2.7, -1.6, -0.58, 0.0, 0.58, 1.6, 2.7]
