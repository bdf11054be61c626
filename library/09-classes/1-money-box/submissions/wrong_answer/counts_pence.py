# The coin's value is added to the number of coins, instead of 1.
class MoneyBox:
    def __init__(self) -> None:
        self.total = 0
        self.count = 0

    def add(self, pence: int) -> int:
        self.total += pence
        self.count += pence
        return self.total

    def coins(self) -> int:
        return self.count
