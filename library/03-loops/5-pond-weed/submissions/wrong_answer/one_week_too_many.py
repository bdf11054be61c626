# Using <= instead of < adds a week when the weed covers the pond exactly.
weed = int(input())
pond = int(input())
weeks = 0
while weed <= pond:
    weed *= 2
    weeks += 1
print(weeks)
