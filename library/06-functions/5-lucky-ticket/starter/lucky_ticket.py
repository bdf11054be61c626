def digit_sum(number: int) -> int:
    # Replace the next line with your code.
    return 0


def is_lucky(number: int) -> bool:
    # Replace the next line with your code.
    return False


def next_lucky(number: int) -> int:
    # Replace the next line with your code.
    return 0
