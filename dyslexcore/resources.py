"""Where the dashboard and the shipped data lie, in a wheel or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parent
APP = ROOT / "app.py"
DATA = ROOT / "data"
