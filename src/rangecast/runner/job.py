"""Start one job: `python -IS job.py SOCKET SCRIPT THREADS`, with the job's description on standard input.

A job is usually handed to the warm process at SOCKET (`-` for none), so this file imports only the standard library.
"""

import os
import signal
import socket
import sys

# Libraries keep to one thread, since their sums may depend on the number. See base/pieces.py for how more are used.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def main(address: str, script: str, threads: str) -> int:
    with socket.socket(socket.AF_UNIX) as connection:
        if address != "-" and not connection.connect_ex(address):
            socket.send_fds(connection, [os.fsencode(f"{threads} {script}")], [sys.stdin.fileno()])
            return int(connection.recv(1) or b"1")
    # A conda environment holds the dependencies alone, so the library is also sought beside this file.
    start = "import sys; sys.path.append(sys.argv[1]); from rangecast.runner.execute import execute"
    call = f"{start}; sys.exit(execute(sys.stdin.buffer, *sys.argv[2:]))"
    library = __file__.rsplit(os.sep, 3)[0]
    os.execve(sys.executable, [sys.executable, "-Pc", call, library, script, threads], os.environ | ONE_THREAD)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback from every job
    sys.exit(main(*sys.argv[1:]))
