# The area grows by 2 each week instead of doubling.
weed = int(input())
pond = int(input())
weeks = 0
while weed < pond:
    weed += 2
    weeks += 1
print(weeks)
