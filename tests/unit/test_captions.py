import pytest

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.captions import attach_captions


@pytest.mark.parametrize(
    ("layout", "captions"),
    [
        (["Table 1", "figure", "Figure 5", "table"], ["Figure 5", "Table 1"]),  # a picture floats between the two
        (["Table 1", "figure", "Figure 5", "figure"], ["Table 1", "Figure 5"]),  # the table is a picture
        (["Table 1", "figure", "table", "Figure 5"], ["Table 1", "Figure 5"]),  # and the figure a grid
        (["figure", "Figure 5", "Table 1", "table"], ["Figure 5", "Table 1"]),
    ],
)
def test_each_caption_goes_to_its_own(layout, captions):
    blocks = [Block(kind=name) if name.islower() else Block(kind="caption", text=name) for name in layout]
    assert [block.caption for block in attach_captions(blocks)] == captions
