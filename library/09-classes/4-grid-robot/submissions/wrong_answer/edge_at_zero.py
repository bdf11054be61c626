# The robot stops at 0 instead of 1 when it moves south or west.
DIRECTIONS = ["north", "east", "south", "west"]


class Robot:
    def __init__(self, size: int) -> None:
        self.size = size
        self.x = 1
        self.y = 1
        self.facing = 0

    def turn_right(self) -> str:
        self.facing = (self.facing + 1) % 4
        return DIRECTIONS[self.facing]

    def forward(self, steps: int) -> int:
        direction = DIRECTIONS[self.facing]
        if direction == "north":
            moved = min(steps, self.size - self.y)
            self.y += moved
        elif direction == "east":
            moved = min(steps, self.size - self.x)
            self.x += moved
        elif direction == "south":
            moved = min(steps, self.y)
            self.y -= moved
        else:
            moved = min(steps, self.x)
            self.x -= moved
        return moved

    def position(self) -> list[int]:
        return [self.x, self.y]
