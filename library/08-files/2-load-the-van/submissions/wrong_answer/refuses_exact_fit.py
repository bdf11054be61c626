# The test uses >= instead of >, so a box that exactly reaches the limit is left behind.
name = input()
limit = int(input())

boxes = 0
total = 0
with open(name) as file:
    for line in file:
        weight = int(line)
        if total + weight >= limit:
            break
        boxes += 1
        total += weight

print(boxes)
print(total)
