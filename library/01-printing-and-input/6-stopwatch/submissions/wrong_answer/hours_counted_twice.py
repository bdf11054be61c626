# The minutes still include the time that was already counted as hours.
total = int(input())
hours = total // 3600
left = total % 3600
minutes = total // 60
seconds = left % 60
print(hours, "h", minutes, "min", seconds, "s")
