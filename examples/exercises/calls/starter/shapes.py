def area(width: float, height: float) -> float:
    return 0


def perimeter(width: float, height: float) -> float:
    return 0
