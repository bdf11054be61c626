# A code that is too short is not checked for, so a negative index can cut off its start.
def hide_code(code: str, shown: int) -> str:
    hidden = len(code) - shown
    return "*" * hidden + code[hidden:]
