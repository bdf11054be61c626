title = input()
short = title[0]
for position in range(1, len(title)):
    if title[position - 1] == " ":
        short += title[position]
print(short.upper())
