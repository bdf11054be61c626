# The border allows for the two stars at the sides, but not for the two spaces.
message = input()
border = "*" * (len(message) + 2)
print(border)
print("* " + message + " *")
print(border)
