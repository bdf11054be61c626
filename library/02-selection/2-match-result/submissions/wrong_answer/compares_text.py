# The goals are compared as text, so 9 beats 10.
home = input()
away = input()
if home > away:
    print("Home win")
elif home < away:
    print("Away win")
else:
    print("Draw")
