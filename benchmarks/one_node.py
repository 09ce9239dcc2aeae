"""A real SLURM cluster of one node, with a declared GPU. It needs root, and Debian's slurm-wlm, munge and iproute2."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

CONFIG = """\
ClusterName=loopback
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}
SlurmdSpoolDir={home}
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=36000
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=64000 Gres=gpu:1
PartitionName=spare Nodes={host} Default=YES
PartitionName=standard Nodes={host}
PartitionName=graphics Nodes={host}
"""


def isolate() -> None:
    """Start this program again with a loopback and mounts of its own, so that it touches nothing else."""
    if not os.environ.get("RANGECAST_ISOLATED"):
        command = ["unshare", "--net", "--mount", sys.executable, *sys.orig_argv[1:]]
        os.execvpe("unshare", command, os.environ | {"RANGECAST_ISOLATED": "1"})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # SLURM resolves no address at all on a machine whose only one is 127.0.0.1.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)


@contextmanager
def cluster() -> Iterator[None]:
    """Call this first: it starts the program again."""
    isolate()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as daemons:
        home = Path(folder)
        (home / "slurm.conf").write_text(CONFIG.format(home=home, host=socket.gethostname().split(".")[0]))
        (home / "gres.conf").write_text("Name=gpu File=/dev/zero\n")
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        # Snakemake drops SLURM_CONF before it calls srun, so the config has to be in its usual place.
        subprocess.run(["mount", "--bind", home, "/etc/slurm"], check=True)
        os.environ.pop("SLURM_CONF", None)
        log = daemons.enter_context((home / "daemons.log").open("w"))

        def start(*command: str) -> None:
            daemon = daemons.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            daemons.callback(daemon.terminate)

        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        for _ in range(60):
            time.sleep(1)
            if "idle" in subprocess.run(["sinfo"], capture_output=True, text=True).stdout:
                break
        else:
            raise RuntimeError(f"the node did not come up:\n{(home / 'daemons.log').read_text()}")
        daemons.callback(subprocess.run, ["scancel", "--user=root"])
        yield


def submissions() -> list[dict[str, str]]:
    """What each job asked for, and how it ended, as the scheduler recorded it."""
    fields = ["Comment", "Partition", "Account", "NumCPUs", "MinMemory", "TimeLimit", "State"]
    fields += ["tres-per-job", "tres-per-node"]
    listing = ["squeue", "--states=all", "--noheader", "--sort=i", "--Format=" + ",".join(f"{f}:|" for f in fields)]
    return [dict(zip(fields, line.split("|"))) for line in subprocess.check_output(listing, text=True).splitlines()]
