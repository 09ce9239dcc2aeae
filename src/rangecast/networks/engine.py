"""The training loop. Importing this loads TensorFlow, so only code that is about to train should.

Runs are stacked along the first axis of every parameter and share nothing, so a loss summed over runs trains each as
if it were alone. The whole loop is one graph: small networks spend their time in Python otherwise.
"""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np

from rangecast.networks.dense import Optimiser

# How a scheduler or a user gives a job its GPUs, and the values that give none.
GIVEN_A_GPU = any(
    os.environ.get(name, "") not in ("", "-1", "NoDevFiles")
    for name in ("SLURM_STEP_GPUS", "SLURM_JOB_GPUS", "CUDA_VISIBLE_DEVICES")
)
# That CUDA is missing is an error to TensorFlow, and news only to someone who expects a GPU.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2" if GIVEN_A_GPU else "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
# A GPU repeats its results only if it adds in a fixed order, and without TF32's shorter numbers.
os.environ.setdefault("TF_DETERMINISTIC_OPS", "1")
os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")


@contextmanager
def _unheard() -> Iterator[None]:
    """TensorFlow's start-up notices come from C++, before it reads any setting."""
    with open(os.devnull, "w") as nowhere, os.fdopen(os.dup(2), "w") as stderr:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


with _unheard():
    import tensorflow as tf

logger = logging.getLogger(__name__)
# Each fit traces its own graph, which TensorFlow would warn of.
tf.get_logger().setLevel("ERROR")

Loss = Callable[[list[tf.Tensor], tf.Tensor], tf.Tensor]
ACTIVATIONS = {"relu": tf.nn.relu, "tanh": tf.nn.tanh, "sigmoid": tf.nn.sigmoid}


@cache
def choose_device() -> str:
    """Use a GPU if one is visible, taking its memory as needed."""
    gpus = tf.config.list_physical_devices("GPU")
    for gpu in gpus:
        tf.config.experimental.set_memory_growth(gpu, True)
    device = "/GPU:0" if gpus else "/CPU:0"
    logger.info("Training on %s", device)
    if not gpus and GIVEN_A_GPU:
        logger.warning(
            "This job was given a GPU that TensorFlow cannot use, so it trains on the CPU. "
            "Install `rangecast[gpu]` and check the driver, or use `--profile slurm-cpu`."
        )
    return device


def forward(
    parameters: Sequence[tf.Tensor], x: tf.Tensor, activation: str = "relu", masks: Sequence[tf.Tensor] = ()
) -> list[tf.Tensor]:
    """Every layer's output for `x` (runs, rows, inputs); the last is linear. `masks` multiply the hidden layers."""
    outputs = []
    depth = len(parameters) // 2
    for layer in range(depth):
        x = tf.matmul(x, parameters[2 * layer]) + parameters[2 * layer + 1]
        if layer < depth - 1:
            x = ACTIVATIONS[activation](x)
            x = x * masks[layer] if masks else x
        outputs.append(x)
    return outputs


def stepper(
    variables: list[tf.Variable], optimiser: Optimiser
) -> Callable[[Sequence[tf.Tensor], tf.Tensor, tf.Tensor | float], None]:
    """A function of gradients, step number (from 0) and learning rate that updates the variables, as Keras would."""
    first, second = ([tf.Variable(tf.zeros_like(v)) for v in variables] for _ in range(2))

    def update(gradients: Sequence[tf.Tensor], step: tf.Tensor, rate: tf.Tensor | float) -> None:
        done = tf.cast(step + 1, tf.float32)
        decays = {"beta1": 0.9, "beta2": 0.999, "beta1_power": 0.9**done, "beta2_power": 0.999**done}
        for variable, gradient, m, v in zip(variables, gradients, first, second):
            common = {"var": variable.handle, "grad": gradient, "lr": rate, "epsilon": 1e-7}
            if optimiser == "adam":
                tf.raw_ops.ResourceApplyAdam(m=m.handle, v=v.handle, **decays, **common)
            elif optimiser == "rmsprop":
                tf.raw_ops.ResourceApplyRMSProp(mom=m.handle, ms=v.handle, rho=0.9, momentum=0.0, **common)
            else:
                variable.assign_sub(rate * gradient)

    return update


def minimise(
    loss: Loss, start: Sequence[np.ndarray], steps: int, rate: float, optimiser: Optimiser = "adam"
) -> list[np.ndarray]:
    """The parameters after `steps` updates; `loss(parameters, step)` picks its own batch."""
    with tf.device(choose_device()):
        variables = [tf.Variable(array) for array in start]
        update = stepper(variables, optimiser)

        def body(step: tf.Tensor) -> list[tf.Tensor]:
            parameters = [variable.read_value() for variable in variables]
            update(tf.gradients(loss(parameters, step), parameters), step, rate)
            return [step + 1]

        @tf.function(autograph=False)
        def loop() -> None:
            tf.while_loop(lambda step: step < steps, body, [0], parallel_iterations=1)

        loop()
        return [variable.numpy() for variable in variables]
