"""Start the dashboard's server."""

import gc

from streamlit.web import cli

from dyslexcore.api.jobs.recipes import greet_first_launch
from dyslexcore.resources import APP


def serve(port: int | None) -> None:
    """The config file beside the app keeps the server to this computer, with telemetry off."""
    greet_first_launch()
    # Streamlit collects all garbage after each click. This spares it the libraries' objects.
    gc.freeze()
    options = [] if port is None else [f"--server.port={port}"]
    cli.main(["run", str(APP), *options], prog_name="streamlit")
