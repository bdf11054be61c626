def unstick(text: str) -> str:
    if len(text) <= 1:
        return text
    if text[0] == text[1]:
        return unstick(text[1:])
    return text[0] + unstick(text[1:])
