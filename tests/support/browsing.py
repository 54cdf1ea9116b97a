"""The web page on a real port, and the steps that tests take on it."""

from contextlib import contextmanager

import httpx
import pymupdf

from faultbook.cli.demo import SAMPLES
from faultbook.web.app import create_app
from faultbook.web.server import serving
from rag_query import Library
from support.processes import free_port


@contextmanager
def served(home, make_app=create_app, **settings):
    with Library(home, **settings) as library, serving(make_app(library), "127.0.0.1", free_port()) as address:
        yield address


def client_of(address, **options):
    return httpx.Client(base_url=address, trust_env=False, timeout=300, **options)


def ask_on(page, question):
    page.get_by_label("Question").fill(question)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def words_under_highlights(page, file, number):
    boxes = page.locator(".highlight").evaluate_all(
        "marks => marks.map(mark => ['x', 'y', 'width', 'height'].map(name => +mark.getAttribute(name)))"
    )
    with pymupdf.open(SAMPLES / file) as pdf:
        return " ".join(
            word[4]
            for x, y, width, height in boxes
            for word in pdf[number - 1].get_text("words")
            if x < (word[0] + word[2]) / 2 < x + width and y < (word[1] + word[3]) / 2 < y + height
        )
