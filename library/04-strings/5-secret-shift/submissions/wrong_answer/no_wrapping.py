# Letters that move past z do not go round to a.
shift = int(input())
message = input()
secret = ""
for character in message:
    if character == " ":
        secret += " "
    else:
        secret += chr(ord(character) + shift)
print(secret)
