"""Gives Python's `random` the same numbers in every run. Python imports this file as it starts."""

import os
import random
import sys

FIRST_SEED = 20_240_229

seeds = random.Random(FIRST_SEED + 1)
set_seed = random.Random.seed


def seed(self: random.Random, a: "int | None" = None, version: int = 2) -> None:
    set_seed(self, seeds.getrandbits(64) if a is None else a, version)


def system_bytes(count: int) -> bytes:
    return bytes(seeds.getrandbits(8) for _ in range(count))


# A forked copy would take a new seed from the system.
os.register_at_fork(after_in_child=lambda: random.seed(FIRST_SEED))
module = vars(sys.modules["random"])
setattr(random.Random, "seed", seed)  # noqa: B010 - the type checker refuses an assignment
module.update(seed=module["_inst"].seed, _urandom=system_bytes)
random.seed(FIRST_SEED)
