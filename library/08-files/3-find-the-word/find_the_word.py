name = input()
word = input().lower()

number = 0
found = False
with open(name) as file:
    for line in file:
        number += 1
        if word in line.lower().split():
            print(number)
            found = True

if not found:
    print("not found")
