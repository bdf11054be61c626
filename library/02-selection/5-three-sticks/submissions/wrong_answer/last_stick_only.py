# Only the last stick is compared with the other two added together.
a = int(input())
b = int(input())
c = int(input())
if c >= a + b:
    print("No triangle")
elif a == b and b == c:
    print("Equilateral")
elif a == b or b == c or a == c:
    print("Isosceles")
else:
    print("Scalene")
