def keep_in_range(value: int, low: int, high: int) -> int:
    # Replace the next line with your code.
    return 0
