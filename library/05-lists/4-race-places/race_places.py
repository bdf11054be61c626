runners = int(input())
times = []
for _ in range(runners):
    times.append(int(input()))
for seconds in times:
    place = 1
    for other in times:
        if other < seconds:
            place += 1
    print(place)
