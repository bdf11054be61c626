# Only letters after a space are used, so the first word is missed.
title = input()
short = ""
for position in range(1, len(title)):
    if title[position - 1] == " ":
        short += title[position]
print(short.upper())
