"""Turning a published model into int8 ONNX. It runs as a process of its own, which gives its memory back."""
