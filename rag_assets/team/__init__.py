"""What a team keeps in the ledger beside its corrections: accounts, the audit trail, and reports of wrong answers."""
