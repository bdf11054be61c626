# The count does not go back to 0 on a rainy day, so all the dry days are counted.
def longest_dry_spell(rain: list[int]) -> int:
    longest = 0
    current = 0
    for amount in rain:
        if amount == 0:
            current += 1
            longest = max(longest, current)
    return longest
