# Using < instead of <= charges too much at exactly 500 or 2000 grams.
weight = int(input())
delivery = input()
if weight < 500:
    price = 3
elif weight < 2000:
    price = 5
else:
    price = 9
if delivery == "fast":
    price += 4
print(price)
