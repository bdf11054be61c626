class TicketMachine:
    def __init__(self, price: int) -> None:
        self.price = price
