"""The web page on a real port, and the steps that tests take on it."""

from contextlib import contextmanager

import httpx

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
