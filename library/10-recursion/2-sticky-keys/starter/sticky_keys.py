def unstick(text: str) -> str:
    # Replace the next line with your code.
    return ""
