def count_birds(birds: list[str]) -> dict[str, int]:
    # Replace the next line with your code.
    return {}
