# From registers and a stack to frames.
