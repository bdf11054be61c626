# Every multiple of 4 is treated as a leap year, even 1900.
year = int(input())
if year % 4 == 0:
    print("Leap year")
else:
    print("Not a leap year")
