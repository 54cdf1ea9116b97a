"""Find table boxes with PyMuPDF's layout model, which is too slow to run on every page."""

import os
from functools import cache
from typing import Any

from rag_assets.pipeline.reading.pdf.geometry import Box


@cache
def _model() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from pymupdf.layout.onnx.BoxRFDGNN import BoxRFDGNN

    model = BoxRFDGNN(feature_set_name="rf")  # as good on tables as the variant with image features, at twice the speed
    model.table_grid_extractor = None  # only the boxes are used
    return model


def layout_regions(pdf_page: Any) -> list[Box]:
    """Return the boxes that the layout model labels as tables on the PyMuPDF page."""
    return [Box(*map(float, detection[:4])) for detection in _model().predict(pdf_page) if detection[4] == "table"]
