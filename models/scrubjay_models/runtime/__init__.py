"""Running models with llama.cpp, in a process of their own.

`process`, `language_model` and `operation_model` are the caller's side. `worker` is the child, and
only the child imports `llama`, since a bad file or an unsupported CPU can kill whoever does.
"""
