"""Bring the shipped text vectors up to date with words.txt: `python -m fuzzytagger.model.vocabulary.ship`.

Only new and changed lines are embedded. Delete vectors.npz first to embed them all.
"""

from fuzzytagger.model.vocabulary.scenes import TEXTS
from fuzzytagger.model.vocabulary.vectors import SHIPPED, embed, key, read, write
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.siglip.features import Siglip


def main() -> None:
    texts = [*(blob.text for blob in Vocabulary.load().blobs), *TEXTS]
    table = read(SHIPPED) if SHIPPED.exists() else {}
    missing = [text for text in texts if key(text) not in table]
    table |= embed(missing, Siglip())
    write(SHIPPED, {key(text): table[key(text)] for text in texts})
    print(f"{SHIPPED}: {len(texts)} vectors, {len(missing)} of them new")


if __name__ == "__main__":
    main()
