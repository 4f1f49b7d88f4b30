"""Fit what a search by description needs, on COCO's training split: `python -m calibration.descriptions`.

No label is used. Any change to the result has every library make its summaries again.
"""

import numpy as np

from benchmarks.support import described
from calibration import labels
from fuzzytagger.model.summaries import FITTED, Fitted, centred, rivals, split
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.features import Siglip

CODES = 96
SPREADS = 6  # the standard deviations of a code that fit into eight bits
GIBBERISH = (
    "jfkdls,wqxz,mrrgl,tiopnax,bnmqw,huvzel,kzzt,oaiwj,plofgrin,ssdd ffgg,yxcv,grumzap,9qj2x,llkj,ebbnorf,"
    "vwvw,trindop,ahsjd,zuzzle mip,cxkrt,nobblequax,pfft gh,ikuyt,dwerpo"
)


def coding(remainders, texts):
    """The encoder and decoder that best keep the remainders' products with texts.

    Descriptions stray from the vocabulary, so the texts' mean variance is added in every direction.
    """
    variances, axes = np.linalg.eigh(texts.T @ texts)
    weighting = axes * np.sqrt(variances + variances.mean())
    weighted = remainders @ weighting
    components = np.linalg.eigh(weighted.T @ weighted)[1][:, -CODES:]
    steps = np.sqrt(((weighted @ components) ** 2).mean(axis=0)) * SPREADS / 127
    return weighting @ components / steps, (components * steps).T @ np.linalg.inv(weighting)


def main():
    photos = unit(described(labels.coco("labels", "train", Vocabulary.load())[1]).vectors)
    encoder, decoder = coding(np.concatenate(split(photos)[1]), centred(rivals()))
    gibberish = unit(Siglip().embed(GIBBERISH.split(",")).mean(axis=0))
    result = Fitted(encoder, decoder, photos[:, 0].mean(axis=0), gibberish)
    np.savez(FITTED, **{name: array.astype(np.float16) for name, array in result._asdict().items()})


if __name__ == "__main__":
    main()
