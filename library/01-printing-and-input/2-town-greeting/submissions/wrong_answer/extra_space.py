# Commas in print() put an unwanted space before the exclamation mark.
town = input()
print("Welcome to", town, "!")
