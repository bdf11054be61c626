# Each coin replaces the total instead of being added to it.
class MoneyBox:
    def __init__(self) -> None:
        self.total = 0
        self.count = 0

    def add(self, pence: int) -> int:
        self.total = pence
        self.count += 1
        return self.total

    def coins(self) -> int:
        return self.count
