class WaterTank:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.water = 0

    def fill(self, litres: int) -> None:
        self.water = min(self.water + litres, self.capacity)

    def take(self, litres: int) -> int:
        taken = min(litres, self.water)
        self.water -= taken
        return taken

    def level(self) -> int:
        return self.water
