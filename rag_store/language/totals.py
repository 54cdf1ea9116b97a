"""Tell the rows of a table that sum up the others."""

import re

SUMMARY_LABEL = re.compile(
    r"(?i)(?:grand |sub-? ?|career )?totals?\b.*|.* total|(?:overall|sum|mean|average|avg|median)\W*(?:\(.*\))?"
)
