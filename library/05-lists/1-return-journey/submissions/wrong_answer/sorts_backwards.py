# The towns are sorted from Z to A instead of being reversed.
stops = int(input())
towns = []
for _ in range(stops):
    towns.append(input())
towns.sort(reverse=True)
for town in towns:
    print(town)
