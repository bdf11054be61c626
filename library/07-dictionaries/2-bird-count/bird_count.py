def count_birds(birds: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for bird in birds:
        if bird in counts:
            counts[bird] += 1
        else:
            counts[bird] = 1
    return counts
