# The spaces are compared along with the letters.
text = input().lower()
forwards = ""
backwards = ""
for character in text:
    forwards += character
    backwards = character + backwards
if forwards == backwards:
    print("Palindrome")
else:
    print("Not a palindrome")
