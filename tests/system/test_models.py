"""Models that are run or exported by another process."""

import platform
import shutil
import subprocess
import sys

import pytest

from rag_store.errors import FaultbookError
from rag_store.models.runtime import ensure_exported
from rag_store.settings import Settings


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs QEMU on x86-64")
def test_a_cpu_without_vnni_tells_what_follows_from_what_does_not():
    ensure_exported("nli", Settings().nli, Settings())  # far too slow under emulation
    program = (
        "import sys; from rag_store.models.nli import Nli; from rag_store.settings import Settings;"
        "print(*Nli(Settings()).entailment(sys.argv[2:], sys.argv[1]))"
    )
    texts = ["Lightning struck the roof.", "The roof was hit by lightning.", "The peak shaft voltage was 38 V."]
    command = ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", program, *texts]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert [float(score) for score in printed.split()] == pytest.approx([1, 0], abs=0.1)


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(FaultbookError, match=r"(?s)Cannot prepare the reader.*FAULTBOOK_READER"):
        ensure_exported("reader", str(tmp_path), Settings(cache_dir=tmp_path / "cache"))
