"""For tests that act while a request is under way."""

import threading
from concurrent.futures import ThreadPoolExecutor

from .product import wait_for


class Held:
    """A scripted answer that the provider keeps back until it is released."""

    def __init__(self, answer):
        self._answer = answer
        self._asked = threading.Event()
        self._released = threading.Event()

    def __call__(self, request):
        self._asked.set()
        self._released.wait(30)
        return self._answer

    def until_asked(self):
        wait_for(self._asked.is_set, "the request")

    def release(self):
        self._released.set()


def in_background(call, *args, **kwargs):
    pool = ThreadPoolExecutor(1)
    future = pool.submit(call, *args, **kwargs)
    pool.shutdown(wait=False)
    return future
