jumps = 0
longest = 0
length = int(input())
while length != 0:
    jumps += 1
    longest = max(longest, length)
    length = int(input())
print(jumps)
print(longest)
