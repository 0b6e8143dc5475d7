# The tickers screened when neither --universe nor --prices is given: US large caps, chosen in 2026.
format: 1
tickers: [
  AAPL, ABBV, ABT, ACN, ADBE, AMAT, AMD, AMGN, AMT, AMZN, AVGO, AXP, BA, BAC, BKNG, BLK, BMY,
  BRK-B, C, CAT, CL, CMCSA, COF, COP, COST, CRM, CSCO, CVS, CVX, DE, DHR, DIS, DUK, FDX, GE, GILD,
  GM, GOOGL, GS, HD, HON, IBM, INTC, INTU, ISRG, JNJ, JPM, KO, LIN, LLY, LMT, LOW, MA, MCD, MDT,
  META, MO, MRK, MS, MSFT, MU, NEE, NFLX, NKE, NOW, NVDA, ORCL, PEP, PFE, PG, PLTR, PM, QCOM, RTX,
  SBUX, T, TMO, TSLA, TXN, UBER, UNH, V, WFC, WMT, XOM
]
