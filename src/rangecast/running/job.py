"""Start one job of the workflow: `python -IS job.py LOG`, with the job's description on standard input.

A job is usually handed to the warm process at once, so this file imports nothing from outside the standard library.
"""

import os
import signal
import socket
import sys

# A line for each warm process: how the logs of the jobs that it takes begin, "=", and its socket.
WARM_SOCKETS = "RANGECAST_WARM_SOCKETS"
# Libraries keep to one thread, since their sums may depend on the number. See base/pieces.py for how more are used.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def hand_over(log: str, request: str) -> int | None:
    """The job's exit status from a warm process, or None if there is none to take it."""
    offers = (line.partition("=") for line in os.environ.get(WARM_SOCKETS, "").splitlines())
    address = next((address for start, _, address in offers if log.startswith(start)), None)
    with socket.socket(socket.AF_UNIX) as connection:
        if address is None or connection.connect_ex(address):
            return None
        socket.send_fds(connection, [request.encode()], [sys.stdin.fileno()])
        return int(connection.recv(1) or b"1")


def main(log: str) -> int:
    # The log names the rule, since Snakemake's lint allows no `{rule}` in a command.
    rule = log.removeprefix("logs/").partition("/")[0].removesuffix(".log")
    threads = os.environ.get("OMP_NUM_THREADS", "1")  # where Snakemake states them
    status = hand_over(log, f"{rule} {threads}")
    if status is None:
        # A conda environment holds the dependencies alone, so the library is also sought beside this file.
        start = "import sys; sys.path.append(sys.argv[1]); from rangecast.running.execute import execute"
        call = f"{start}; sys.exit(execute(sys.stdin.buffer, *sys.argv[2:]))"
        library = __file__.rsplit(os.sep, 3)[0]
        os.execve(sys.executable, [sys.executable, "-Pc", call, library, rule, threads], os.environ | ONE_THREAD)
    return status


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback from every job
    sys.exit(main(sys.argv[1]))
