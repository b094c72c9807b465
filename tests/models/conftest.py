import pytest


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Pinned names of small random checkpoints. A `_large` one is laid out as the large checkpoints are."""
    import torch
    import transformers

    from vocalmark.encoders.checkpoints import pin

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
