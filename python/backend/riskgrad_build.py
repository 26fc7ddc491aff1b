"""The build backend: maturin's, after Node has written `riskgrad/_generated`.

That folder has the lab for notebooks, and the classes and types that follow from the core's catalogue.
"""

import shutil
import subprocess
from typing import Any

import maturin
from maturin import build_sdist, get_requires_for_build_wheel

__all__ = ["build_editable", "build_sdist", "build_wheel", "get_requires_for_build_wheel"]


def _generate() -> None:
    node = shutil.which("node")
    if node is None:
        raise SystemExit(
            "Building riskgrad from source needs Node 20 and Rust. A wheel needs neither."
        )
    subprocess.run([node, "scripts/task.js", "generate:python"], check=True)


def build_wheel(*args: Any, **options: Any) -> str:
    _generate()
    return maturin.build_wheel(*args, **options)


def build_editable(*args: Any, **options: Any) -> str:
    _generate()
    return maturin.build_editable(*args, **options)
