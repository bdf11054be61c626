# Rounding to the nearest whole number counts a nearly full box as full.
eggs = int(input())
print(round(eggs / 6))
print(eggs % 6)
