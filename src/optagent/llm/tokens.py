"""An expected token count, for information only. The budget never rests on it."""

import base64
import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

# tiktoken names its cached copy by the hash of this address. Its own loader downloads the file
# when that copy is missing or damaged, so the copy is read here and the loader is never called.
VOCABULARY = hashlib.sha1(
    b"https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken",
    usedforsecurity=False,
).hexdigest()
_PIECES = r"[^\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+\n*|\s+"


def token_counter() -> Callable[[str], int] | None:
    """None unless tiktoken is installed and its vocabulary is already on disk."""
    usual = Path(tempfile.gettempdir()) / "data-gym-cache"
    path = Path(os.environ.get("TIKTOKEN_CACHE_DIR") or usual) / VOCABULARY
    try:
        return _counter(path)
    except (ImportError, OSError, ValueError):
        return None


@cache
def _counter(path: Path) -> Callable[[str], int]:
    rows = map(bytes.split, path.read_bytes().splitlines())
    ranks = {base64.b64decode(token): rank for rank, (token, _) in enumerate(rows)}
    if any(bytes([byte]) not in ranks for byte in range(256)):
        raise ValueError("the vocabulary is incomplete")
    import tiktoken

    encoding = tiktoken.Encoding("o200k", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})
    return lambda text: len(encoding.encode_ordinary(text))
