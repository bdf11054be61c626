text = input().lower()
forwards = ""
backwards = ""
for character in text:
    if character != " ":
        forwards += character
        backwards = character + backwards
if forwards == backwards:
    print("Palindrome")
else:
    print("Not a palindrome")
