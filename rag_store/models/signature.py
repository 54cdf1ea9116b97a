"""The inputs and outputs that a model has in common as a torch module and as an ONNX export."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Role = Literal["embedder", "reranker", "reader", "nli", "witness"]
Array = NDArray[np.float32]
Inputs = dict[str, NDArray[np.int64]]
INPUT_NAMES = ("input_ids", "attention_mask", "token_type_ids")
PROBE_SIZE = 16
READER_TOKENS = 384  # the length that SQuAD readers are trained on
