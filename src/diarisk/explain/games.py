"""A game is one patient against one background row; its players are the variables that differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.explain.designs import Design, design

# Enough coalitions at a time to hide the cost of Python calls, and few enough for the cache.
BATCH = 16_384


@dataclass(frozen=True, eq=False)
class Games:
    """Games whose coalitions stand end to end. A player in a coalition has the patient's value."""

    patient: Ints
    row: Ints
    slots: Ints
    """Shape (games, variables): each variable's number as a player, or -1 if it is not one."""
    runs: Sequence[tuple[Design, int]]
    """The games in order, as designs and how many games in a row have each."""

    @cached_property
    def starts(self) -> Ints:
        """Where each game's coalitions begin, and where the last game's end."""
        sizes = [np.full(count, len(plan.coalitions)) for plan, count in self.runs]
        return np.cumsum(np.concatenate([[0], *sizes]))

    @cached_property
    def bits(self) -> Ints:
        """Each coalition as a word, with a bit for each player."""
        return np.concatenate([np.tile(plan.bits, count) for plan, count in self.runs])

    @cached_property
    def members(self) -> Bools:
        """Shape (coalitions, variables)."""
        plans = (plan for plan, count in self.runs for _ in range(count))
        pairs = zip(plans, self.slots, strict=True)
        return np.vstack([plan.coalitions[:, slots] & (slots >= 0) for plan, slots in pairs])

    def solve(self, worth: Floats, of_row: Floats, of_patient: Floats) -> Floats:
        """Values and variances, as (2, games, variables, outputs), from (coalitions, outputs).

        The empty and the full coalition take the risks that the model itself gives the background
        row and the patient, so that no rounding in `worth` can spoil the sum.
        """
        worth[self.starts[:-1]] = of_row[self.row]
        worth[(self.starts[:-1] + self.starts[1:]) // 2] = of_patient[self.patient]
        # One more player than any game has: slot -1 reads its zeros.
        solved = np.zeros((2, len(self.row), self.slots.shape[1] + 1, worth.shape[1]))
        first = 0
        for plan, count in self.runs:
            part = worth[self.starts[first] : self.starts[first + count]]
            stacked = part.reshape(count, -1, worth.shape[1])
            solved[:, first : first + count, : plan.players] = plan.solve(stacked)
            first += count
        return solved[:, np.arange(first)[:, None], self.slots]


def arrange(playing: Bools, gap: Floats, budget: int) -> Iterator[Games]:
    """Batches of games. Both arrays have the shape (patients, background rows, variables).

    Where coalitions are sampled, each background row numbers the players in its own random order,
    so that the rows' errors are independent and average out. Where all are listed, players with
    the least `gap` come first, which makes neighbouring coalitions alike.
    """
    counts = playing.sum(axis=2)
    plans = {int(count): design(int(count), budget) for count in np.unique(counts[counts > 0])}
    sampled = np.isin(counts, [count for count, plan in plans.items() if not plan.complete])
    shuffle = np.random.default_rng(0).random(playing.shape[1:])
    key = np.where(playing, np.where(sampled[..., None], shuffle, gap), np.inf)
    slots = np.where(playing, key.argsort(axis=2, kind="stable").argsort(axis=2), -1)

    patient, row = np.nonzero(counts)
    order = np.argsort(counts[patient, row], kind="stable")
    patient, row = patient[order], row[order]
    players = counts[patient, row]
    ends = np.cumsum([len(plans[count].coalitions) for count in players], dtype=np.int64)
    for batch in np.unique(ends // BATCH):
        within = ends // BATCH == batch
        kinds = zip(*np.unique(players[within], return_counts=True), strict=True)
        runs = [(plans[int(count)], int(games)) for count, games in kinds]
        yield Games(patient[within], row[within], slots[patient[within], row[within]], runs)
