"""The Keras side of `networks.py`, which runs it in an environment of its own.

Arguments: an .npz file of splits, epochs, batch size, steps per execution, and the .npz to write.
"""

import sys
import time

import keras
import numpy as np


def build(columns):
    layers = [keras.Input((columns,))]
    for units in (128, 64, 32):
        layers += [keras.layers.Dense(units, activation="relu"), keras.layers.Dropout(0.3)]
    return keras.Sequential([*layers, keras.layers.Dense(1)])


def main(source, epochs, batch_size, steps_per_execution, target):
    data = np.load(source)
    columns = data["X"].shape[2]
    keras.utils.set_random_seed(0)
    model = build(columns)
    model.compile(
        keras.optimizers.Adam(1e-3),
        keras.losses.BinaryCrossentropy(from_logits=True),
        steps_per_execution=int(steps_per_execution),
    )
    model.optimizer.build(model.trainable_variables)
    fresh_optimiser = [variable.numpy() for variable in model.optimizer.variables]
    options = {"batch_size": int(batch_size), "verbose": 0}
    # One model is compiled here and then reset for each split, so that no timed fit compiles.
    model.fit(data["X"][0], data["y"][0], epochs=2, **options)
    seconds, margins = [], []
    for X, y, X_held in zip(data["X"], data["y"], data["X_held"], strict=True):
        model.set_weights(build(columns).get_weights())
        model.optimizer.set_weights(fresh_optimiser)
        start = time.perf_counter()
        model.fit(X, y, epochs=int(epochs), **options)
        seconds.append(time.perf_counter() - start)
        margins.append(keras.ops.convert_to_numpy(model(X_held))[:, 0])
    np.savez(target, seconds=seconds, margins=margins)


if __name__ == "__main__":
    main(*sys.argv[1:])
