"""Costly work, done once in a test run."""

import os
import shutil
from dataclasses import replace
from functools import cache
from unittest.mock import patch

from filelock import FileLock

from rag_store.models import runtime


def built_once(tmp_path_factory, name, build):
    """Return a folder that `build(folder)` has filled, in whichever process asked first. Copy it, and never open it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"shared-{name}"
    with FileLock(f"{folder}.lock"):
        if not (folder / "built").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / "built").touch()
    return folder


def remembered_outputs():
    """Within the block, a real ONNX model works out each input once. Many tests ask the same questions."""
    load = runtime._load_onnx

    @cache
    def load_remembering(folder):
        model, outputs = load(folder), {}

        def run_one(inputs):
            key = tuple(values.tobytes() for values in inputs.values())
            if key not in outputs:
                outputs[key] = model.run_one(inputs)
            return outputs[key].copy()

        return replace(model, run_one=run_one)

    return patch.object(runtime, "_load_onnx", load_remembering)
