# Both sentences are printed on the same line.
print("Hello, computer! I am learning to code.")
