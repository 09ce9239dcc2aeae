"""A process that has loaded the libraries and forks once per job.

Loading them takes longer than most jobs' work: seconds for TensorFlow. The process only ever imports, so no thread
pool or device is in use when it forks. Jobs that find none load what they need themselves and give the same results.
"""

import atexit
import gc
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

from rangecast.runner.execute import execute, main_of
from rangecast.runner.job import ONE_THREAD


@cache
def start(project: Path, modules: tuple[str, ...]) -> str:
    """Serve the project's jobs until this process ends, and return the socket, if any. Models import `modules`."""
    if sys.platform != "linux":  # elsewhere, system libraries do not survive a fork
        return ""
    folder = Path(tempfile.mkdtemp(prefix="rangecast-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(str(folder / "socket"))
        except OSError:  # a socket's path may have about 100 characters
            return ""
        # Listening before the process is up makes the first jobs wait for it rather than load everything again.
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-Pm", __name__, str(listener.fileno()), *modules],
            cwd=project,
            env=os.environ | ONE_THREAD,
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    atexit.register(server.communicate)
    return str(folder / "socket")


def preload(address: str, script: Path) -> None:
    """Have the process load what this script needs, ahead of its first job."""
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
        connection.connect(address)
        connection.sendall(os.fsencode(f"1 {script}"))


def serve(listener: socket.socket, modules: list[str]) -> None:
    # Standard input closes when the run ends, however it ends.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        _collect(os.WNOHANG)
        connection, _ = listener.accept()
        request, descriptors, _, _ = socket.recv_fds(connection, 8192, 1)
        threads, _, script = os.fsdecode(request).partition(" ")
        _load(Path(script), modules)
        if not descriptors:
            continue
        with connection, os.fdopen(descriptors[0], "rb") as description:
            if os.fork() == 0:
                try:
                    listener.close()
                    threading.Thread(target=_end_with_the_caller, args=[connection], daemon=True).start()
                    connection.sendall(str(execute(description, script, threads)).encode())
                finally:
                    os._exit(0)
    shutil.rmtree(Path(listener.getsockname()).parent, ignore_errors=True)
    _collect(0)


def _collect(options: int) -> None:
    """Jobs that are waited for count towards the run's CPU time."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _load(script: Path, modules: list[str]) -> None:
    gc.disable()
    # TensorFlow loads Keras if it can, which takes half of its time, and no job needs it.
    sys.modules["keras"] = None  # type: ignore[assignment]
    # What fails here fails again in the job, which has a log to say so.
    with suppress(Exception):
        main_of(script)
        for module in modules if "rangecast.models.contract" in sys.modules else []:
            import_module(module)
    del sys.modules["keras"]
    gc.freeze()  # or each job's first collection would copy every page of the libraries
    gc.enable()


def _end_with_the_caller(connection: socket.socket) -> None:
    select.select([connection, sys.stdin], [], [])
    os._exit(1)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
    os._exit(0)  # unloading the libraries would keep the run waiting
