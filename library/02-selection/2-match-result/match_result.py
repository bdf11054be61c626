home = int(input())
away = int(input())
if home > away:
    print("Home win")
elif home < away:
    print("Away win")
else:
    print("Draw")
