# An ingredient that is not in the cupboard at all is left out of the result.
def still_needed(recipe: dict[str, int], cupboard: dict[str, int]) -> dict[str, int]:
    to_buy = {}
    for name, needed in recipe.items():
        have = cupboard.get(name, 0)
        if name in cupboard and have < needed:
            to_buy[name] = needed - have
    return to_buy
