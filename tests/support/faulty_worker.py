"""A real worker, but for a reader that crashes or hangs on a page that says so."""

import os
import signal
import sys
import time
from pathlib import Path

from rag_assets.pipeline.reading import plain
from rag_assets.pipeline.reading.pdf import document
from rag_assets.workers import local_worker as worker


def obey(text):
    if "crash here" in text:
        os.kill(os.getpid(), signal.SIGKILL)
    if "hang here" in text:
        time.sleep(600)


read_page, read_text = document.read_page, plain.read_text
document.read_page = lambda source, readings: obey(source.get_text()) or read_page(source, readings)
plain.read_text = lambda text: obey(text) or read_text(text)
worker.main(Path(sys.argv[1]))
