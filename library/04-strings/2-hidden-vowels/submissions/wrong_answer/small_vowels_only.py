# Capital vowels are not hidden.
message = input()
puzzle = ""
for character in message:
    if character in "aeiou":
        puzzle += "*"
    else:
        puzzle += character
print(puzzle)
