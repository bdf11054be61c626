def oranges(layers: int) -> int:
    # Replace the next line with your code.
    return 0
