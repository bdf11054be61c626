minutes = int(input("Minutes? "))
print(minutes // 60, "h", minutes % 60, "min")
