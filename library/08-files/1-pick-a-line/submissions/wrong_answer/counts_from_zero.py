# The lines are counted from 0, so the program prints the line after the right one.
name = input()
number = int(input())

with open(name) as file:
    lines = file.read().splitlines()

if number < len(lines):
    print(lines[number])
else:
    print("no such line")
