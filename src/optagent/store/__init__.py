"""What is kept on disk: config, ledger, payloads, cache and counters."""
