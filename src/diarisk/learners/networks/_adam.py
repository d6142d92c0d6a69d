"""The compiled part of the trainer."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from diarisk.arrays import Floats
from diarisk.learners.networks.parameters import Packing, Parameters
from diarisk.learners.networks.schedule import Schedule
from diarisk.predictors.networks import Array

ADAM = optax.scale_by_adam()

OPTIONS = {"xla_cpu_multi_thread_eigen": False}


class Optimiser:
    """The state of Adam (Kingma and Ba, 2015) on one network."""

    def __init__(
        self,
        loss: Any,
        packing: Packing,
        start: Parameters,
        constants: Parameters,
        schedule: Schedule,
    ) -> None:
        def per_value(keep: Any) -> Floats:
            return packing.pack({n: np.full(a.shape, keep(n)) for n, a in start.items()})

        penalised = per_value(lambda name: name.startswith("weight"))
        trained = per_value(lambda name: not name.startswith("fixed"))
        rates = schedule.learning_rate * trained, schedule.l1 * penalised, schedule.l2 * penalised
        vector = packing.pack(start)
        zeros = np.zeros_like(vector)
        self._state = jax.device_put((vector, optax.ScaleByAdamState(np.int32(0), zeros, zeros)))
        constants = {name: np.float32(value) for name, value in constants.items()}
        self._run = partial(_run, loss, packing, *jax.device_put((constants, rates)))

    def run(self, block: Any, steps: int) -> Floats:
        """Take one step on each of the first batches, and return the sum of the parameters."""
        self._state, total = self._run(self._state, block, np.int32(steps))
        return np.asarray(total)


@partial(jax.jit, static_argnums=(0, 1), compiler_options=OPTIONS)
def _run(
    loss: Any,
    packing: Packing,
    constants: Parameters,
    rates: Any,
    state: Any,
    block: Any,
    steps: Array,
) -> Any:
    rate, l1, l2 = rates

    def step(i: Array, carried: Any) -> Any:
        (vector, moments), total = carried
        batch = jax.tree.map(
            lambda array: jax.lax.dynamic_index_in_dim(array, i, keepdims=False), block
        )
        slopes = jax.grad(loss)(packing.unpack(vector), batch, constants)
        slope = jnp.concatenate([slopes[name].ravel() for name, _ in packing.shapes])
        direction, moments = ADAM.update(slope + l1 * jnp.sign(vector) + 2 * l2 * vector, moments)
        vector = vector - rate * direction
        return (vector, moments), total + vector

    return jax.lax.fori_loop(0, steps, step, (state, jnp.zeros_like(rate)))
