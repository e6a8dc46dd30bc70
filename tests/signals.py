"""Ctrl-C in a test, also where a shell's background job has it ignored."""

import os
import signal
import threading
import time

import pytest


def interrupt(call):
    """Press Ctrl-C during a call of many minutes, and return the seconds until it stops."""
    sent = []

    def press():
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, press)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    return time.monotonic() - sent[0]
