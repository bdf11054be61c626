# A value that is too small becomes 0 instead of the lower limit.
def keep_in_range(value: int, low: int, high: int) -> int:
    if value < low:
        return 0
    if value > high:
        return high
    return value
