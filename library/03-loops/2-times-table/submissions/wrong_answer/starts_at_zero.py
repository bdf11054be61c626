# The range starts at 0 instead of 1.
table = int(input())
lines = int(input())
for number in range(lines):
    print(number, "x", table, "=", number * table)
