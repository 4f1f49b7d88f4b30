"""Starting one of our modules as a program. Unlike `multiprocessing`, this neither forks a threaded program
nor runs its script again.
"""

import os
import subprocess
import sys
from collections.abc import Mapping
from types import MappingProxyType
from typing import IO, Any


def spawn(
    module: str, *arguments: str, variables: Mapping[str, str] = MappingProxyType({}), quiet: bool = False
) -> subprocess.Popen[bytes]:
    """Run a module in a child process, whose standard input and output are pipes to this one.

    The child imports from the same folders as we do, and has our environment with `variables` added.
    It shares our standard error, unless it is `quiet`: then that is thrown away.
    """
    # In a process group of its own, the terminal's Ctrl-C reaches only the parent, which decides.
    own_group: dict[str, Any] = {"process_group": 0}
    if sys.platform == "win32":
        own_group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env={**os.environ, **variables, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL if quiet else None,
        **own_group,
    )


def parent_streams() -> tuple[IO[bytes], IO[bytes]]:
    """In the child: the pipes from and to the parent, out of the reach of libraries that read or print."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    return streams
