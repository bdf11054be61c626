# The whole message is changed to small letters, so its capitals are lost.
message = input().lower()
puzzle = ""
for character in message:
    if character in "aeiou":
        puzzle += "*"
    else:
        puzzle += character
print(puzzle)
