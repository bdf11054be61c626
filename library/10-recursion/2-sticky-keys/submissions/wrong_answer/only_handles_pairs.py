# Equal letters are handled two at a time, so three in a row become two instead of one.
def unstick(text: str) -> str:
    if len(text) <= 1:
        return text
    if text[0] == text[1]:
        return text[0] + unstick(text[2:])
    return text[0] + unstick(text[1:])
