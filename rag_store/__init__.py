"""The parts that the write side and the read side share: settings, records, models, the catalog and the index."""
