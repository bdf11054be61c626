def hide_code(code: str, shown: int) -> str:
    if len(code) <= shown:
        return code
    hidden = len(code) - shown
    return "*" * hidden + code[hidden:]
