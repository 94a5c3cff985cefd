"""Keep a file that was made on a click until the browser has fetched it.

Streamlit stores such a file without an owner, and deletes ownerless files after any two script
runs, of any session. Progress bars run every second, so a busy browser came too late and got 404.
"""

import logging
import threading
import uuid
from collections.abc import Callable

from streamlit import runtime

KEPT_SECONDS = 120
THREAD = "lasting file"

# These threads belong to no session on purpose: a session's next rerun would disown the file.
logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").addFilter(
    lambda record: record.threadName != THREAD
)


def lasting(make: Callable[[], bytes | str], name: str, mime: str) -> Callable[[], bytes]:
    """A file's id comes from its content, name and type, so our owned copy is the same file."""

    def make_and_keep() -> bytes:
        content = made.encode() if isinstance(made := make(), str) else made
        files, place = runtime.get_instance().media_file_mgr, uuid.uuid4().hex
        _after(0, lambda: files.add(content, mime, place, name, is_for_static_download=True)).join()
        # An empty file takes its place, so that recordings do not linger in memory.
        _after(KEPT_SECONDS, lambda: files.add(b"", mime, place))
        return content

    return make_and_keep


def _after(seconds: float, action: Callable[[], object]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.name, timer.daemon = THREAD, True
    timer.start()
    return timer
