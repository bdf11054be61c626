# The cost of unlocking is added only once, instead of once for each bike.
def hire_cost(bikes: int, hours: int) -> int:
    return 4 + 3 * hours * bikes
