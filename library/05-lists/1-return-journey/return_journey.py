stops = int(input())
towns = []
for _ in range(stops):
    towns.append(input())
towns.reverse()
for town in towns:
    print(town)
