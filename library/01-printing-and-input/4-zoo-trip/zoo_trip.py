children = int(input())
adults = int(input())
print(7 * (children + adults))
print(3 * children + 5 * adults)
