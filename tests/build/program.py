"""A `command:` model for `samples.adder`: `program.py FOLDER`.

It logs each request in FOLDER. For `add_2` it waits while FOLDER has a file `hold`, and for `add_3` it is
wrong until it is told so.
"""

import os
import re
import sys
import time

folder, prompt = sys.argv[1], sys.stdin.read()
name, answer = re.search(r"Write this.*?def (add_\d+).*?result == ([^\n]+)", prompt, re.S).groups()
with open(f"{folder}/requests", "a") as log:
    print(name, file=log)
while name == "add_2" and os.path.exists(f"{folder}/hold"):
    time.sleep(0.05)
if name == "add_3" and "is false" not in prompt:
    answer = "x"
print(f"```python\ndef {name}(x: int) -> int:\n    return {answer}  # \N{SNAKE}\n```")
