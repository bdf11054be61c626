sunflowers = int(input())
heights = []
for _ in range(sunflowers):
    heights.append(int(input()))
average = sum(heights) / sunflowers
taller = 0
for height in heights:
    if height > average:
        taller += 1
print(taller)
