def hop_ways(distance: int) -> int:
    # Replace the next line with your code.
    return 0
