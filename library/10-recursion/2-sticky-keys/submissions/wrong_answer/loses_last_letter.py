# The base case always returns an empty string, so the last letter is lost.
def unstick(text: str) -> str:
    if len(text) <= 1:
        return ""
    if text[0] == text[1]:
        return unstick(text[1:])
    return text[0] + unstick(text[1:])
