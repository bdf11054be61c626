# The spaces are left out of the secret message.
alphabet = "abcdefghijklmnopqrstuvwxyz"
shift = int(input())
message = input()
secret = ""
for character in message:
    if character != " ":
        position = alphabet.find(character)
        secret += alphabet[(position + shift) % 26]
print(secret)
