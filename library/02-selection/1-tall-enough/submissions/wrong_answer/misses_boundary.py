# Using > instead of >= turns away a visitor who is exactly 130 centimetres tall.
height = int(input())
if height > 130:
    print("You can ride")
else:
    print("Too short")
