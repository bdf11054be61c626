def hire_cost(bikes: int, hours: int) -> int:
    # Replace the next line with your code.
    return 0
