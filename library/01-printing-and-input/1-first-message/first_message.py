print("Hello, computer!")
print("I am learning to code.")
