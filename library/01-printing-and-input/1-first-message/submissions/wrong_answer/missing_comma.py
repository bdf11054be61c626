# The comma after Hello is missing.
print("Hello computer!")
print("I am learning to code.")
