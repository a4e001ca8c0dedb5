"""Keys that stand for texts in stored rows and models."""

from hashlib import blake2b


def stable_key(text: str) -> int:
    """A signed 64-bit key that is the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
