# The inputs are not turned into numbers, so + joins them as text.
first = input()
second = input()
print(first + second)
