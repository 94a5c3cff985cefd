"""Start the dashboard's server."""

import gc
import runpy
import sys

import streamlit  # noqa: F401

from dyslexcore.api.jobs.recipes import greet_first_launch
from dyslexcore.resources import APP


def serve(port: int | None) -> None:
    """Serve the dashboard. Its config file keeps it to this computer, with telemetry off."""
    greet_first_launch()
    # Streamlit collects all garbage after each click. This spares it the libraries' objects.
    gc.freeze()
    sys.argv = ["streamlit", "run", str(APP)]
    if port is not None:
        sys.argv.append(f"--server.port={port}")
    runpy.run_module("streamlit", run_name="__main__")
