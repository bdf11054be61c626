# The slice code[-shown:] gives the whole code when shown is 0, instead of nothing.
def hide_code(code: str, shown: int) -> str:
    if len(code) <= shown:
        return code
    hidden = len(code) - shown
    return "*" * hidden + code[-shown:]
