pumpkins = int(input())
total = 0
giants = 0
for _ in range(pumpkins):
    weight = int(input())
    total += weight
    if weight >= 20:
        giants += 1
print(total)
print(giants)
