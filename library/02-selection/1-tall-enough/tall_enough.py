height = int(input())
if height >= 130:
    print("You can ride")
else:
    print("Too short")
