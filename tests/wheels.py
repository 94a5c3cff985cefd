"""Ask uv's resolver for wheels of the pins on each system and Python that we claim.

python -m tests.wheels

It needs uv and the network, and installs nothing.
"""

import os
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).resolve().parent.parent
SYSTEMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28")
OLDEST_MACOS = "14.0"


def project():
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def pythons():
    claimed = SpecifierSet(project()["project"]["requires-python"])
    return list(claimed.filter(f"3.{minor}" for minor in range(30)))


def uv(*arguments, **options):
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    command = ["uv", "--quiet", *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, text=True, **options)


def main():
    export = ["export", "--group=dev", "--no-emit-project", "--no-hashes"]
    # uv chooses once for all systems and pip chooses on each, so their choices may differ.
    choices = {
        "uv": ("-", uv(*export, stdout=subprocess.PIPE, check=True).stdout),
        "pip": ("requirements-dev.txt", ""),
    }
    failed = False
    for system, python, (installer, (source, text)) in product(SYSTEMS, pythons(), choices.items()):
        target = [f"--python-platform={system}", f"--python-version={python}"]
        command = ["pip", "compile", source, "--only-binary=:all:", *target]
        lacking = uv(*command, input=text, stdout=subprocess.DEVNULL).returncode != 0
        print(system, python, installer, "LACKS WHEELS" if lacking else "ok", flush=True)
        failed |= lacking
    return failed


if __name__ == "__main__":
    sys.exit(main())
