def still_needed(recipe: dict[str, int], cupboard: dict[str, int]) -> dict[str, int]:
    # Replace the next line with your code.
    return {}
