"""People's corrections, reviews and statuses, which are kept in the ledger and applied at each commit."""
