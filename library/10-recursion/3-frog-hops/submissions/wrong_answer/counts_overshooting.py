# Hopping past the end of the path is counted as a way to reach it.
def hop_ways(distance: int) -> int:
    if distance <= 0:
        return 1
    return hop_ways(distance - 1) + hop_ways(distance - 3)
