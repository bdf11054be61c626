class WaterTank:
    def __init__(self, capacity: int) -> None:
        # Replace the next line with your code.
        pass

    def fill(self, litres: int) -> None:
        # Replace the next line with your code.
        pass

    def take(self, litres: int) -> int:
        # Replace the next line with your code.
        return 0

    def level(self) -> int:
        # Replace the next line with your code.
        return 0
