table = int(input())
lines = int(input())
for number in range(1, lines + 1):
    print(number, "x", table, "=", number * table)
