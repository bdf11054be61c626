# The test uses < instead of <=, so the last line of the file is never printed.
name = input()
number = int(input())

with open(name) as file:
    lines = file.read().splitlines()

if number < len(lines):
    print(lines[number - 1])
else:
    print("no such line")
