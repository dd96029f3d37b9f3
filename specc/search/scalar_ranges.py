"""The floats and the characters that every source of inputs keeps to."""

LARGEST_FLOAT = 1e12
"""Generated floats stay far from overflow and underflow, unless `inputs` or an example says otherwise."""
ODD_CHARACTERS = "\t\n\r\x00\xa0éÉßİı²٣中😀\u0301"
"""Each is the exception to a common belief about case, digits, spaces or length."""
