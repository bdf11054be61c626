# The rule for multiples of 400 is missing, so 2000 is not treated as a leap year.
year = int(input())
if year % 100 == 0:
    print("Not a leap year")
elif year % 4 == 0:
    print("Leap year")
else:
    print("Not a leap year")
