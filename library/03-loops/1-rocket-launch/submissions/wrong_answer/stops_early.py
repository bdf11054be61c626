# The range stops before 1, so the last number is missing.
start = int(input())
for number in range(start, 1, -1):
    print(number)
print("Lift off!")
