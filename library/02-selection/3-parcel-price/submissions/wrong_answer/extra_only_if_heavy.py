# The fast delivery check is indented under else, so it applies only to heavy parcels.
weight = int(input())
delivery = input()
if weight <= 500:
    price = 3
elif weight <= 2000:
    price = 5
else:
    price = 9
    if delivery == "fast":
        price += 4
print(price)
