"""Has it ever worked? Back-tests, the direction model and the scorecard."""
