import pytest

from vocalmark.config.presets import load_preset, with_preset
from vocalmark.config.schema import Study
from vocalmark.models.catalogue import MODELS
from vocalmark.plan.analysis_jobs import ANALYSES
from vocalmark.plan.models import resolve_settings


@pytest.mark.parametrize("budget", ["quick", "paper"])
@pytest.mark.parametrize("preset", ["detection", "transfer", "language_sample"])
def test_a_preset_names_models_and_settings_that_exist(preset, budget, tmp_path):
    study = with_preset(Study(corpus="clinic", preset=preset, budget=budget))
    assert set(load_preset(preset).analyses) <= set(ANALYSES)
    for name in study.models:
        settings, grid = resolve_settings(name, study, tmp_path, of_examples=False)
        assert settings.keys() == MODELS[name].paper.keys()
        assert bool(grid) == (budget == "paper" and name.startswith("gru"))
        assert all(settings[key] in values for key, values in grid.items())
