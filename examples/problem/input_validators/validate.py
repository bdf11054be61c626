"""Exits with 42 if the input is valid. Its argument, from test_group.yaml, is the largest n."""

import sys

most = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
lines = sys.stdin.read().splitlines()
assert len(lines) == 2, "there must be just two lines"
count, line = lines
heights = [int(word) for word in line.split()]
assert 1 <= int(count) <= most, "n is out of range"
assert len(heights) == int(count), "there are not n heights"
assert all(-1000 <= height <= 1000 for height in heights), "a height is out of range"
sys.exit(42)
