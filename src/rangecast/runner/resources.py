"""The resources of a rule, from its own needs and from what the profile says of the site."""

import math
from collections.abc import Callable
from ctypes.util import find_library
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rangecast.base.errors import InputError

# Readers of large inputs stream them, so memory stops growing with the input here. Retries go beyond it.
MOST_MB = 16_000
Allowance = tuple[float, float]  # a base, and a rate per GB of input


@dataclass(frozen=True)
class Site:
    cluster: bool
    has_gpu: bool
    defaults: dict[str, str]  # the profile's `default-resources`

    def needs(self, mem_mb: Allowance, runtime: Allowance, gpu: Callable[[Any], bool] | None = None) -> dict[str, Any]:
        """A rule's `resources`. Each retry doubles memory and minutes, and `gpu` says which of its jobs can use one."""
        # Each job takes its submission's only slot, so the jobs of a group share one CPU and one GPU in turn.
        asked = {"mem_mb": self._growing(*mem_mb, MOST_MB), "runtime": self._growing(*runtime), "slots": 1}
        with_gpu, without = self._placement(True), self._placement(False)
        if not (gpu and self.has_gpu):
            return asked | without

        def either(name: str, wildcards: Any) -> int | str | None:
            return (with_gpu if gpu(wildcards) else without).get(name, self.defaults.get(name))

        return asked | {name: partial(either, name) for name in with_gpu}

    def _placement(self, on_gpu: bool) -> dict[str, int | str | None]:
        """SLURM's plugin sends both --gres and --gpus if both are set, and a site's default GPU to every job."""
        gres, partition = self.defaults.get("gres", ""), self.defaults.get("gpu_partition")
        by_gres = "gpu" in gres
        if not on_gpu:
            return {"gpu": 0, "gpu_model": None, "gres": None if by_gres else gres or None}
        model = None if by_gres else self.defaults.get("gpu_model")
        asked = {"gpu": int(not by_gres), "gpu_model": model, "gres": gres or None}
        return asked | ({"slurm_partition": partition} if partition else {})

    def _growing(self, base: float, per_gb: float, most: float = math.inf) -> Callable[..., int] | int:
        def allowance(wildcards: Any, input: list[str], attempt: int) -> int:
            files = (file for path in map(Path, input) for file in (path, *path.glob("*")) if file.is_file())
            gigabytes = sum(file.stat().st_size for file in files) / 1e9
            return math.ceil(min(base + per_gb * gigabytes, most)) * 2 ** (attempt - 1)

        # One machine enforces no limits, and measuring the inputs would slow its scheduling.
        return allowance if self.cluster else math.ceil(base)


def require_cuda() -> None:
    """Without its libraries, TensorFlow would train on the CPU of every GPU node that it had waited for."""
    from_pip = find_spec("nvidia") and find_spec("nvidia.cudnn")
    if not (from_pip or find_library("cudnn")):
        raise InputError(
            "the profile asks for GPUs, but CUDA's libraries are not installed. "
            "Run `./install --gpu` or install `rangecast[gpu]`, or use `--profile slurm-cpu`"
        )
