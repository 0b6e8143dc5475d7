# How long each kind of input stays fresh. Ages stand still while the NYSE is shut.
format: 1
max_age_minutes:
  chain: 30
  quote: 30
