# There is no space between the greeting and the name of the town.
town = input()
print("Welcome to" + town + "!")
