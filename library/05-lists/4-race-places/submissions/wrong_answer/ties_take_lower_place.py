# Equal times are counted as faster, so runners who tie get a worse place.
runners = int(input())
times = []
for _ in range(runners):
    times.append(int(input()))
for seconds in times:
    place = 0
    for other in times:
        if other <= seconds:
            place += 1
    print(place)
