"""What a report says of its case: ids, client, incident date, parts and failure modes."""
