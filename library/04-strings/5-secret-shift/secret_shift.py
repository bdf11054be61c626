alphabet = "abcdefghijklmnopqrstuvwxyz"
shift = int(input())
message = input()
secret = ""
for character in message:
    if character == " ":
        secret += " "
    else:
        position = alphabet.find(character)
        secret += alphabet[(position + shift) % 26]
print(secret)
