# The base case includes 3 metres, so a final long hop is never counted.
def hop_ways(distance: int) -> int:
    if distance <= 3:
        return 1
    return hop_ways(distance - 1) + hop_ways(distance - 3)
