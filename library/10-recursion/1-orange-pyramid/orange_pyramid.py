def oranges(layers: int) -> int:
    if layers == 0:
        return 0
    return layers * layers + oranges(layers - 1)
