"""Prints one input, given a seed and a size. A student who fails gets one that shows it."""

import random
import sys

seed, size = int(sys.argv[1]), int(sys.argv[2])
random.seed(seed)
print(size)
print(*(random.randint(-2 * size, 2 * size) for _ in range(size)))
