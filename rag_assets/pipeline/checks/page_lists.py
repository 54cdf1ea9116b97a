"""Formatting page numbers for the messages of checks."""

from itertools import groupby


def page_list(pages: list[int]) -> str:
    """Return the page numbers as a phrase, such as "pages 2, 5-7"."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(sorted(pages)), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
    return f"{'page' if len(pages) == 1 else 'pages'} {ranges}"
