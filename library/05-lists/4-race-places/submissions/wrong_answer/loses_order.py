# The times are sorted, so the places are not printed in the order of the input.
runners = int(input())
times = []
for _ in range(runners):
    times.append(int(input()))
times.sort()
for seconds in times:
    place = 1
    for other in times:
        if other < seconds:
            place += 1
    print(place)
