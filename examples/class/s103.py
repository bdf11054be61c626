"""Right, but on standard input and output."""

_, _, r1, c1, r2, c2 = map(int, input().split())
print("ROSE" if (r1 - r2 + c1 - c2) % 2 == 1 else "SCARLET")
