# A second if is used instead of elif, so a home win also prints Draw.
home = int(input())
away = int(input())
if home > away:
    print("Home win")
if home < away:
    print("Away win")
else:
    print("Draw")
