# Dividing with / gives a decimal instead of a whole number of boxes.
eggs = int(input())
print(eggs / 6)
print(eggs % 6)
