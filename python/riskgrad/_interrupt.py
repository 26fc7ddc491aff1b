"""Ctrl-C for the calls that other threads make. The core calls `check` as it works.

Python raises KeyboardInterrupt in the main thread alone, which then waits for a pool's threads to end.
So those watch the main thread. That needs no signal handler, and a program that has its own keeps it.
"""

import sys
import threading

_thread = threading.local()


def _interrupt() -> KeyboardInterrupt | None:
    """The Ctrl-C that the main thread is cleaning up after, or that is ending the program."""
    handled: object = sys._current_exceptions().get(threading.main_thread().ident or 0)
    # Python 3.11 gives the type, the exception and the traceback.
    handled = handled[1] if isinstance(handled, tuple) else handled
    uncaught = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
    return next((each for each in (handled, uncaught) if isinstance(each, KeyboardInterrupt)), None)


def check() -> None:
    """Raises KeyboardInterrupt if the main thread has been interrupted since this thread's first call."""
    if threading.current_thread() is not threading.main_thread():
        found = _interrupt()
        earlier = vars(_thread).setdefault("earlier", found)
        if found is not None and found is not earlier:
            raise KeyboardInterrupt
