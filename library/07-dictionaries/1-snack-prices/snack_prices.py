prices = {}
snacks = int(input())
for _ in range(snacks):
    name = input()
    prices[name] = int(input())

questions = int(input())
for _ in range(questions):
    name = input()
    if name in prices:
        print(prices[name])
    else:
        print("not sold")
