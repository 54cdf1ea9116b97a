"""The one definition of words, ids, dates, quantities, units, negation and the failure vocabulary."""
