input()
heights = [int(word) for word in input().split()]
print(max(heights) - min(heights))
