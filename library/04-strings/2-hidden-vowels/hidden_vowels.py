message = input()
puzzle = ""
for character in message:
    if character in "aeiouAEIOU":
        puzzle += "*"
    else:
        puzzle += character
print(puzzle)
