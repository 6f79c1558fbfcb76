import numpy as np
import pytest

from lscd_gen import Annotator, Usage
from lscd_gen.calibration.feature_sources import get_candidate_sources
from lscd_gen.calibration.reference_sets import load_bundled_set

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def extractor(small_model):
    return Annotator(small_model).create_feature_extractor("en")


def test_vectors_follow_source_order_across_models(extractor):
    usages = load_bundled_set("en").usages[:3]
    primary, *_, auxiliary = get_candidate_sources(extractor)
    features = extractor.extract_features(usages, [auxiliary, primary], describe=True)
    encoder = Annotator(auxiliary.encoder).create_feature_extractor("en")
    (expected,) = encoder.extract_features(
        usages, [auxiliary.model_copy(update={"encoder": ""})], describe=False
    ).vectors
    np.testing.assert_array_equal(features.vectors[0], expected)
    np.testing.assert_array_equal(
        features.vectors[1], extractor.extract_features(usages, [primary], describe=False).vectors[0]
    )
    assert any(features.definitions)


def test_multibyte_context_fits_encoder_token_limit(extractor):
    quotation = "𠜎𠜱𠝹" * 80
    usage = Usage(id="1", word="motto", context=f"{quotation} motto {quotation}", start=241, end=246)
    (vectors,) = extractor.extract_features(
        [usage], get_candidate_sources(extractor)[-1:], describe=False
    ).vectors
    assert vectors.shape == (1, 768)
