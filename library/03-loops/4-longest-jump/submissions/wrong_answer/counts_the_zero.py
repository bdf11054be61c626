# The count starts at 1, so the final 0 is counted as a jump.
jumps = 1
longest = 0
length = int(input())
while length != 0:
    jumps += 1
    longest = max(longest, length)
    length = int(input())
print(jumps)
print(longest)
