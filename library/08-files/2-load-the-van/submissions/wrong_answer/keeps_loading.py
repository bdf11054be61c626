# The program skips a box that is too heavy and loads later ones, instead of stopping.
name = input()
limit = int(input())

boxes = 0
total = 0
with open(name) as file:
    for line in file:
        weight = int(line)
        if total + weight > limit:
            continue
        boxes += 1
        total += weight

print(boxes)
print(total)
