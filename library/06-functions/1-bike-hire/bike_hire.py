def hire_cost(bikes: int, hours: int) -> int:
    one_bike = 4 + 3 * hours
    return bikes * one_bike
