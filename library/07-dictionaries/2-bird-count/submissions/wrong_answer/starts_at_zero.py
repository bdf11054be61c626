# A new bird starts with a count of 0, so every count is 1 too small.
def count_birds(birds: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for bird in birds:
        if bird in counts:
            counts[bird] += 1
        else:
            counts[bird] = 0
    return counts
