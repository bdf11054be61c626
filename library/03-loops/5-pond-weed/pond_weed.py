weed = int(input())
pond = int(input())
weeks = 0
while weed < pond:
    weed *= 2
    weeks += 1
print(weeks)
