name = input()
number = int(input())

with open(name) as file:
    lines = file.read().splitlines()

if number <= len(lines):
    print(lines[number - 1])
else:
    print("no such line")
