# A price of 0 is treated as if the snack were missing from the dictionary.
prices = {}
snacks = int(input())
for _ in range(snacks):
    name = input()
    prices[name] = int(input())

questions = int(input())
for _ in range(questions):
    name = input()
    if prices.get(name, 0) > 0:
        print(prices[name])
    else:
        print("not sold")
