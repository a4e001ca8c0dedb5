"""How many paragraphs of 100 characters or more get their own language, with no hint and with some.

python benchmarks/focus_languages.py FOLDER   (CODE.txt for each language, a paragraph a line)
"""

import sys
import time
from collections import Counter
from pathlib import Path

from threshr.outline.language import language_of

if __name__ == "__main__":
    texts = {file.stem: file.read_text(encoding="utf-8") for file in sorted(Path(sys.argv[1]).glob("*.txt"))}
    cases = [(code, line) for code, text in texts.items() for line in text.splitlines() if len(line) >= 100]
    wrong = Counter((code, said) for code, line in cases if (said := language_of(line)) != code)
    print(f"{1 - wrong.total() / len(cases):.4f} of {len(cases)} paragraphs in {len(texts)} languages")
    print("wrong (truth, answer):", wrong.most_common())
    hinted = {
        "declared": lambda code, line: language_of(line, code),
        "on a host in their language": lambda code, line: language_of(line, host_language=code),
        "declared English on an English host": lambda code, line: language_of(line, "en", host_language="en"),
        "cut to 30 characters": lambda code, line: language_of(line[:30]),
    }
    for name, detect in hinted.items():
        print(f"{sum(detect(code, line) == code for code, line in cases) / len(cases):.4f} {name}")
    for text in texts.values():  # so that no model is loaded while the clock runs
        language_of(text)
    began = time.process_time()
    for text in list(texts.values()) * 20:
        language_of(text)
    print(f"{(time.process_time() - began) * 50 / len(texts):.2f} ms for a whole declaration")
