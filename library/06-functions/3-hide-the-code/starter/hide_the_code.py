def hide_code(code: str, shown: int) -> str:
    # Replace the next line with your code.
    return ""
