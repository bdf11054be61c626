# An ingredient is listed with 0 grams when the cupboard has exactly enough of it.
def still_needed(recipe: dict[str, int], cupboard: dict[str, int]) -> dict[str, int]:
    to_buy = {}
    for name, needed in recipe.items():
        have = cupboard.get(name, 0)
        if have <= needed:
            to_buy[name] = needed - have
    return to_buy
