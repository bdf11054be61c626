# The number of adults is read before the number of children.
adults = int(input())
children = int(input())
print(7 * (children + adults))
print(3 * children + 5 * adults)
