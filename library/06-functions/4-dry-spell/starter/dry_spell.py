def longest_dry_spell(rain: list[int]) -> int:
    # Replace the next line with your code.
    return 0
