town = input()
print("Welcome to " + town + "!")
