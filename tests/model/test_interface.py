from types import SimpleNamespace

import pytest

from fuzzytagger.model.evaluation.overrides import override
from fuzzytagger.model.interface import JudgingModel
from fuzzytagger.model.learning.default import DefaultModel
from fuzzytagger.model.papers.far import Far
from fuzzytagger.model.papers.relevance import Cmrm, Fcmrm
from fuzzytagger.vision.interface import TextEmbedding
from fuzzytagger.vision.moments import ColourMoments
from fuzzytagger.vision.siglip.features import Siglip


def test_only_features_that_embed_texts_say_so():
    assert isinstance(Siglip(), TextEmbedding)
    assert not isinstance(ColourMoments(), TextEmbedding)


@pytest.mark.parametrize("kind", [Fcmrm, Far])
def test_a_models_settings_follow_what_its_features_can_do_and_not_their_name(kind):
    renamed, namesake = Siglip(), ColourMoments()
    renamed.name, namesake.name = "mine", "siglip"
    assert kind(renamed).settings == kind(Siglip()).settings != kind(namesake).settings


def test_the_built_in_models_judge_their_words_and_a_plugins_need_not():
    for model in DefaultModel.over(["cat"], Siglip()), Cmrm(), Far():
        assert isinstance(model, JudgingModel)
    required = ("name", "features", "words", "fit", "degrees", "scores", "explain", "state", "restore")
    assert not isinstance(SimpleNamespace(**dict.fromkeys(required, print)), JudgingModel)


def test_an_override_reaches_the_models_that_have_the_setting():
    far, fcmrm = Far(), Fcmrm()
    override([far, DefaultModel.over(["cat"], Siglip()), fcmrm], ["rarity=0.75", "k=4"])
    assert (far.settings.rarity, far.settings.k, fcmrm.settings.rarity) == (0.75, 4, 0.75)
