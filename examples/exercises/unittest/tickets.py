class TicketMachine:
    def __init__(self, price: int) -> None:
        self.price = price
        self.balance = 0

    def insert(self, pence: int) -> None:
        if pence <= 0:
            raise ValueError("insert at least one penny")
        self.balance += pence

    def buy(self) -> int:
        if self.balance < self.price:
            return -1
        change = self.balance - self.price
        self.balance = 0
        return change
