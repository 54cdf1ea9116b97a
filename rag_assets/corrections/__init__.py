"""What users put right: kept apart from all that is derived, and laid over it at each commit."""
