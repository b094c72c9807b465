import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, one to a core.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A user's machine may lack the real recordings, a model, a browser or SLURM. In CI, nothing may skip."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real recordings, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("VOCALMARK_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("no real recordings here; set VOCALMARK_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def whisper_tiny():
    from vocalmark.errors import UserError
    from vocalmark.features.encoders.checkpoints import pin

    try:
        return pin("openai/whisper-tiny")
    except UserError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    """A small synthetic corpus with planted effects. Tests must not change it."""
    from vocalmark.corpus.sources.synthetic import make

    folder = tmp_path_factory.mktemp("cohort") / "data"
    make(folder, children=24, visits=2, seconds=12)
    return folder


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Pinned names of small random checkpoints. A `_large` one is laid out as the large checkpoints are."""
    import torch
    import transformers

    from vocalmark.features.encoders.checkpoints import pin

    torch.manual_seed(0)
    small = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    small |= {"conv_dim": [16] * 3, "conv_kernel": [20, 8, 4], "conv_stride": [10, 8, 4]}
    small |= {"num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 2, "initializer_range": 0.1}
    large = small | {"do_stable_layer_norm": True, "feat_extract_norm": "layer", "conv_bias": True}
    whisper = {"d_model": 24, "encoder_ffn_dim": 32, "encoder_layers": 2, "init_std": 0.2}
    whisper |= {"decoder_ffn_dim": 8, "decoder_layers": 1}
    models = {
        "wav2vec2": transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(**small)),
        "wav2vec2_large": transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**large)),
        "wavlm": transformers.WavLMModel(transformers.WavLMConfig(**small)),
        "wavlm_large": transformers.WavLMModel(transformers.WavLMConfig(**large)),
        "whisper": transformers.WhisperModel(transformers.WhisperConfig(**whisper)),
    }
    root = tmp_path_factory.mktemp("encoders")
    for name, model in models.items():
        model.save_pretrained(root / name)
    transformers.Wav2Vec2FeatureExtractor(do_normalize=False).save_pretrained(root / "wavlm")
    return {name: pin(str(root / name)) for name in models}
