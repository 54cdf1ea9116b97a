"""Looking names up in the manual."""

from support.helpers import PROJECT


def missing_from(page, names):
    text = (PROJECT / "docs" / page).read_text("utf-8")
    return [name for name in names if f"`{name}`" not in text and f"`{name} " not in text]
