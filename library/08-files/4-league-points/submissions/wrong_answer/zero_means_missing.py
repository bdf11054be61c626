# A team that lost all of its matches is treated as if it had not played.
def match_points(scored: int, let_in: int) -> int:
    if scored > let_in:
        return 3
    if scored == let_in:
        return 1
    return 0


name = input()
team = input()

with open(name) as file:
    lines = file.read().splitlines()

points: dict[str, int] = {}
for line in lines[1:]:
    values = line.split(",")
    home = values[0]
    home_goals = int(values[1])
    away = values[2]
    away_goals = int(values[3])
    points[home] = points.get(home, 0) + match_points(home_goals, away_goals)
    points[away] = points.get(away, 0) + match_points(away_goals, home_goals)

if points.get(team, 0) > 0:
    print(points[team])
else:
    print("no matches")
