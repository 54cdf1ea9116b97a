"""Work on whole cases: precedents, comparisons and timelines."""
