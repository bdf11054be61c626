# A student who is already in the queue is added to it again.
class LunchQueue:
    def __init__(self) -> None:
        self.students: list[str] = []

    def join(self, student: str) -> int:
        self.students.append(student)
        return self.students.index(student) + 1

    def serve(self) -> str:
        if len(self.students) == 0:
            return "nobody"
        return self.students.pop(0)

    def waiting(self) -> int:
        return len(self.students)
