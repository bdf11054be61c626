def postage_ways(stamps: list[int], cost: int) -> int:
    # Replace the next line with your code.
    return 0
