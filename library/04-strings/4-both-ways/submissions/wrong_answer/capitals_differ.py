# A capital letter is treated as different from its small letter.
text = input()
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
