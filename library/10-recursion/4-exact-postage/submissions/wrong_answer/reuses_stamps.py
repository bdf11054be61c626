# A stamp stays in the list after it is chosen, so it can be used many times.
def postage_ways(stamps: list[int], cost: int) -> int:
    if cost == 0:
        return 1
    if cost < 0 or len(stamps) == 0:
        return 0
    with_first = postage_ways(stamps, cost - stamps[0])
    without_first = postage_ways(stamps[1:], cost)
    return with_first + without_first
