"""Faulty: it walks every step, which is too slow on a huge grid."""

from pathlib import Path

_, _, r1, c1, r2, c2 = map(int, Path("snapin.txt").read_text().split())
mover, waiter = "SCARLET", "ROSE"
for _ in range(abs(r1 - r2) + abs(c1 - c2)):
    mover, waiter = waiter, mover
Path("snapout.txt").write_text(mover)
