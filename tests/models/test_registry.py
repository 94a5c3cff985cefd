import subprocess
import sys

DESCRIBE_ALL = """
import sys
from dyslexcore.models.lookup import built_in
from dyslexcore.models.protocols import PROTOCOLS
from dyslexcore.models.registry import MODELS

assert all(built_in(name, protocol).info.name == name for name in MODELS for protocol in PROTOCOLS)
assert "torch" not in sys.modules
"""


def test_describing_the_models_loads_no_torch():
    subprocess.run([sys.executable, "-c", DESCRIBE_ALL], check=True)
