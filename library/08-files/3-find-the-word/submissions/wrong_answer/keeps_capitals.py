# The lines of the file are not changed to small letters, so words with a capital are missed.
name = input()
word = input().lower()

number = 0
found = False
with open(name) as file:
    for line in file:
        number += 1
        if word in line.split():
            print(number)
            found = True

if not found:
    print("not found")
