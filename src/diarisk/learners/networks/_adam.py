"""The compiled part of the trainer."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from diarisk.arrays import Floats
from diarisk.learners.networks.losses import Batch, Loss, weight_penalty
from diarisk.learners.networks.parameters import Packing, Parameters
from diarisk.learners.networks.schedule import Schedule
from diarisk.predictors.networks import Array

ADAM = optax.scale_by_adam()
XLA_OPTIONS = {
    "xla_cpu_prefer_vector_width": 512,
    # The matrices are too small to gain from threads, and the caller runs one fit on each core.
    "xla_cpu_multi_thread_eigen": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    "xla_cpu_experimental_ynn_fusion_type": "",  # YNNPACK's sums depend on the number of cores
}

State = tuple[Array, optax.OptState]


class Rates(NamedTuple):
    """Arguments, so that changing them compiles nothing. The first two are per parameter."""

    learning: Array
    penalty: Array
    l1_ratio: Array


class Optimiser:
    """Adam (Kingma and Ba, 2015) at work on one network."""

    def __init__(
        self,
        loss: Loss,
        packing: Packing,
        start: Parameters,
        constants: Parameters,
        schedule: Schedule,
    ) -> None:
        ones = {name: np.ones(array.shape) for name, array in start.items()}
        trained = {name: one * (not name.startswith("fixed")) for name, one in ones.items()}
        penalised = {name: one * name.startswith("weight") for name, one in ones.items()}
        rates = Rates(
            packing.pack(trained) * np.float32(schedule.learning_rate),
            packing.pack(penalised) * np.float32(schedule.penalty),
            np.float32(schedule.l1_ratio),
        )
        vector = packing.pack(start)
        moments = optax.ScaleByAdamState(np.int32(0), np.zeros_like(vector), np.zeros_like(vector))
        constants = {name: np.asarray(value, np.float32) for name, value in constants.items()}
        self._run = partial(_compiled_run(), loss, packing, *jax.device_put((constants, rates)))
        self._state = jax.device_put((vector, moments))

    def run(self, block: Batch, steps: int) -> Floats:
        """Step on each of the block's first batches, and sum the parameters after each step."""
        self._state, total = self._run(self._state, block, np.int32(steps))
        return np.asarray(total)


@cache
def _compiled_run() -> Callable[..., tuple[State, Array]]:
    """XLA's options come and go between releases, and none is essential."""
    known = {}
    for name, value in XLA_OPTIONS.items():
        with suppress(jax.errors.JaxRuntimeError):
            jax.jit(lambda: None, compiler_options={name: value}).lower().compile()
            known[name] = value
    return jax.jit(_run, static_argnums=(0, 1), compiler_options=known)


def _run(
    loss: Loss,
    packing: Packing,
    constants: Parameters,
    rates: Rates,
    state: State,
    block: Batch,
    steps: Array,
) -> tuple[State, Array]:
    def penalty(vector: Array) -> Array:
        return weight_penalty(vector, rates.penalty, rates.l1_ratio).sum()

    def step(i: Array, carried: tuple[State, Array]) -> tuple[State, Array]:
        (vector, moments), total = carried
        batch = Batch(*(jax.lax.dynamic_index_in_dim(part, i, keepdims=False) for part in block))
        gradients = jax.grad(loss)(packing.unpack(vector), batch, constants)
        gradient = jnp.concatenate([gradients[name].ravel() for name, _ in packing.shapes])
        direction, moments = ADAM.update(gradient + jax.grad(penalty)(vector), moments)
        vector = vector - rates.learning * direction
        return (vector, moments), total + vector

    return jax.lax.fori_loop(0, steps, step, (state, jnp.zeros_like(rates.learning)))
