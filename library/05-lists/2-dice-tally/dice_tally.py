rolls = int(input())
counts = [0, 0, 0, 0, 0, 0]
for _ in range(rolls):
    number = int(input())
    counts[number - 1] += 1
for position in range(6):
    print(str(position + 1) + ": " + str(counts[position]))
