# The range ends one number too soon, so the last line is missing.
table = int(input())
lines = int(input())
for number in range(1, lines):
    print(number, "x", table, "=", number * table)
