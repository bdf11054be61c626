# Numbers that were never rolled are left out.
rolls = int(input())
counts = [0, 0, 0, 0, 0, 0]
for _ in range(rolls):
    number = int(input())
    counts[number - 1] += 1
for position in range(6):
    if counts[position] > 0:
        print(str(position + 1) + ": " + str(counts[position]))
