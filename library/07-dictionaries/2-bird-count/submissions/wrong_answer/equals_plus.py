# The program has = +1 in place of += 1, so no count ever goes above 1.
def count_birds(birds: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for bird in birds:
        if bird in counts:
            counts[bird] = +1
        else:
            counts[bird] = 1
    return counts
