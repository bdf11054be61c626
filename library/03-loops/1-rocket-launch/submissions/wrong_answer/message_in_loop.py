# The last print is indented into the loop, so it runs after every number.
start = int(input())
for number in range(start, 0, -1):
    print(number)
    print("Lift off!")
