# The height is compared as text, so 99 comes after 130.
height = input()
if height >= "130":
    print("You can ride")
else:
    print("Too short")
