# Each source's terms. The gate reads them before every call, and before using stored data.
#   permitted_use     personal sources are blocked by --mode distributed
#   rate_limit        per_second, per_minute and per_day, counted across runs
#   timeout_seconds   for one request; 6 unless given
#   deadline_seconds  for all the requests behind one input; 6 unless given
#   notices           a memo that uses the source must print these
#   storage           all; cited_only (cache only what a memo used); ledger_only (cache nothing)
format: 1
profiles:
  yahoo:
    name: Yahoo Finance
    permitted_use: personal
    redistribution: false
    entitlement: none; unofficial access through yfinance
    rate_limit: {per_second: 10}   # Yahoo publishes none
    deadline_seconds: 25           # a chain takes one request an expiry
    notices: ["Yahoo Finance data, through yfinance: unofficial, delayed, personal use only."]
  moomoo:
    name: Moomoo OpenD
    permitted_use: personal
    redistribution: false
    entitlement: a Moomoo account with US option quotes, and OpenD running
    rate_limit: {per_minute: 60}
    deadline_seconds: 25
    notices: ["Moomoo quotes are for the entitled account holder only."]
  sec:
    name: SEC EDGAR
    permitted_use: any
    redistribution: true
    entitlement: none; requests must give a name and an e-mail address
    rate_limit: {per_second: 10}
    deadline_seconds: 8            # the first call also gets the list of tickers
    notices: ["Filings are from the U.S. Securities and Exchange Commission (EDGAR)."]
  fred:
    name: FRED
    permitted_use: any
    redistribution: false
    entitlement: a free API key
    rate_limit: {per_minute: 120}
    storage: cited_only
    notices:
      - This product uses the FRED® API but is not endorsed or certified by the Federal Reserve
        Bank of St. Louis.
      - "Via FRED: yields, Federal Reserve Board; CPI and jobs, U.S. BLS; VIX, © Cboe."
  finnhub:
    name: Finnhub
    permitted_use: personal
    redistribution: false
    entitlement: a free API key
    rate_limit: {per_second: 30, per_minute: 60}
    notices: ["Finnhub data, and results derived from it, are for personal use only."]
  alphavantage:
    name: Alpha Vantage
    permitted_use: personal
    redistribution: false
    entitlement: a free API key
    rate_limit: {per_second: 1, per_day: 25}
    notices: ["Alpha Vantage sentiment is for personal, non-commercial use only."]
  demo:
    name: the simulator
    permitted_use: any
    redistribution: true
    entitlement: none
    storage: ledger_only
    notices: ["Simulated data: this ticker and its prices are fictional."]
  file:
    name: your file
    permitted_use: any
    redistribution: false
    entitlement: the terms of whoever gave you the file
  history:
    name: your stored chains
    permitted_use: any             # each chain also passes the gate under its own source
    redistribution: false
    entitlement: the terms of each chain's source
  user:
    name: your flags
    permitted_use: any
    redistribution: true
    entitlement: none
  builtin:
    name: optagent
    permitted_use: any
    redistribution: true
    entitlement: none
