class LunchQueue:
    def __init__(self) -> None:
        # Replace the next line with your code.
        pass

    def join(self, student: str) -> int:
        # Replace the next line with your code.
        return 0

    def serve(self) -> str:
        # Replace the next line with your code.
        return ""

    def waiting(self) -> int:
        # Replace the next line with your code.
        return 0
