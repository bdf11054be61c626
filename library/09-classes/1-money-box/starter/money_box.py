class MoneyBox:
    def __init__(self) -> None:
        # Replace the next line with your code.
        pass

    def add(self, pence: int) -> int:
        # Replace the next line with your code.
        return 0

    def coins(self) -> int:
        # Replace the next line with your code.
        return 0
