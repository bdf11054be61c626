def longest_dry_spell(rain: list[int]) -> int:
    longest = 0
    current = 0
    for amount in rain:
        if amount == 0:
            current += 1
            longest = max(longest, current)
        else:
            current = 0
    return longest
