# Files, memory, and what a thread waits for.
