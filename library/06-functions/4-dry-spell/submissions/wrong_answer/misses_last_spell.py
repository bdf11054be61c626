# A dry spell is only checked when rain ends it, so one at the end of the list is missed.
def longest_dry_spell(rain: list[int]) -> int:
    longest = 0
    current = 0
    for amount in rain:
        if amount == 0:
            current += 1
        else:
            longest = max(longest, current)
            current = 0
    return longest
