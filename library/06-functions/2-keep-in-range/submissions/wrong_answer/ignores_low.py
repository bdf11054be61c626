# Only the upper limit is checked, so a value that is too small is returned unchanged.
def keep_in_range(value: int, low: int, high: int) -> int:
    if value > high:
        return high
    return value
