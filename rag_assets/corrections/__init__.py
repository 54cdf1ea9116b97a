"""Users' corrections, which are kept apart from all derived data and applied to it at each commit."""
