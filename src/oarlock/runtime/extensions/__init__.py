"""Users' C++ operators: the messages that pass to their libraries, their definitions, and their calls."""
