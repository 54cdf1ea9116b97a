import pytest

from rag_store.language.quotes import is_on_page

PAGE = "The outer ring was harder than the inner ring,4 and the lubri-\nA second column begins here.\ncant was\ndark."


@pytest.mark.parametrize(
    ("quote", "is_there"),
    [
        ("The outer ring was harder than the inner ring", True),
        ("the inner ring, and the lubricant was dark.", True),
        ("The inner ring was harder than the outer ring", False),
        ("The outer ring was the inner ring", False),
        ("The outer ring was softer", False),
    ],
)
def test_a_quote_needs_the_pages_words_in_their_order(quote, is_there):
    assert is_on_page(quote, PAGE) is is_there
