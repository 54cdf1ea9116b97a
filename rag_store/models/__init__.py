"""The embedder, the reranker and the reader: real models, run as int8 ONNX on a CPU."""
