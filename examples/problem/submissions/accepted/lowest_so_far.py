input()
heights = [int(word) for word in input().split()]
lowest, best = heights[0], 0
for height in heights:
    lowest = min(lowest, height)
    best = max(best, height - lowest)
print(best)
