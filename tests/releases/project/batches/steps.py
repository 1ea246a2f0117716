def route():
    return "large"
