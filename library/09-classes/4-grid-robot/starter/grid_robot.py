class Robot:
    def __init__(self, size: int) -> None:
        # Replace the next line with your code.
        pass

    def turn_right(self) -> str:
        # Replace the next line with your code.
        return ""

    def forward(self, steps: int) -> int:
        # Replace the next line with your code.
        return 0

    def position(self) -> list[int]:
        # Replace the next line with your code.
        return []
