import needs
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.preprocessing import StandardScaler

from genrelab.arrays import SAMPLE_RATE
from genrelab.components.extensions import (
    CustomClassifierSettings,
    CustomFeatureSettings,
    CustomTranscriberSettings,
)
from genrelab.errors import GenrelabError
from genrelab.evaluation.classifiers._custom import CustomEstimator
from genrelab.evaluation.dataset import load_dataset
from genrelab.evaluation.fold_tables import build_fold_table
from genrelab.evaluation.protocols.filtered import FilteredProtocol
from genrelab.extractors._tables import extract_tables
from genrelab.extractors.custom.adapters import FeatureFunctionAdapter
from genrelab.extractors.custom.features import extract_custom_features
from genrelab.extractors.custom.transcribers import extract_custom_chords, read_lab_files
from genrelab.extractors.custom.validation import validate_and_hash_extension
from genrelab.features.marsyas import extract_marsyas_features
from genrelab.features.settings import FeatureSettings
from genrelab.studies.config.validation import load_default_config
from genrelab.studies.planning import experiments, studies
from genrelab.studies.planning.plan import Plan

DEFAULTS = load_default_config(needs.ROOT)
TONE = np.sin(2 * np.pi * 441 * np.arange(2 * SAMPLE_RATE) / SAMPLE_RATE + 1).astype(np.float32)
VAMP = "vamp-example-plugins"


@pytest.fixture
def write_function(tmp_path):
    def write(expression):
        code = f"import numpy as np\ndef mine(samples, rate, gain=1):\n    return {expression}\n"
        (tmp_path / "ideas.py").write_text(code)
        return f"{tmp_path}/ideas.py:mine"

    return write


@pytest.fixture
def vamp_examples():
    if f"{VAMP}:zerocrossing" not in pytest.importorskip("vamp").list_plugins():
        needs.skip_or_fail("needs the Vamp example plugins")


def extract_features(track="song", **extension):
    return extract_custom_features(
        CustomFeatureSettings(**extension), track, TONE, FeatureSettings()
    )


def test_function_receives_sample_rate_and_parameters(write_function):
    function = write_function("{'rate': rate, 'pair': [gain, len(samples)]}")
    expected = {"rate": 22050, "pair_1": 3, "pair_2": 44100}
    assert extract_features(function=function, parameters={"gain": 3}) == expected


def test_global_rng_is_seeded_by_track(write_function):
    function = write_function("np.random.rand(2)")
    first, other, repeated = (extract_features(track, function=function) for track in "aba")
    assert first == repeated != other


def test_separator_sources_get_marsyas_features(write_function):
    result = extract_features(separator=write_function("{'all': samples, 'half': samples / 2}"))
    assert len(result) == 60
    assert list(result.values())[30:] == list(extract_marsyas_features(TONE / 2).values())


@pytest.mark.parametrize(
    ("extension_type", "expression", "message"),
    [
        ("function", "1 / 0", r"ZeroDivisionError: division by zero \(.*ideas.py, line 3\)"),
        ("function", "{'x': [1, np.nan]}", "x is not finite"),
        ("function", "np.ones((2, 3))", "summarise it over time"),
        ("function", "None", "returned None"),
        ("function", "[]", "no features"),
        ("separator", "[samples, samples + np.inf]", "source 2 is not finite"),
        ("separator", "samples", "each must be mono"),
        ("separator", "[samples[::2]]", "at the rate of the mixture"),
    ],
)
def test_function_error_names_track(write_function, extension_type, expression, message):
    with pytest.raises(GenrelabError, match=f"failed on song: .*{message}"):
        extract_features(**{extension_type: write_function(expression)})


def test_tracks_must_have_the_same_features(write_function, tmp_path):
    extension = CustomFeatureSettings(
        function=write_function("{'x': 1, 'y': 2} if len(samples) > 9 else {'y': 2}")
    )
    with pytest.raises(GenrelabError, match="'x' is present for only one of the tracks a and b"):
        extract_tables(
            [FeatureFunctionAdapter(extension=extension)], [("a", TONE), ("b", TONE[:9])]
        )

    pd.DataFrame({"track": ["a", "b"]}).to_parquet(tmp_path / "tracks")
    for track, length in (("a", 99), ("b", 9)):
        [table] = extract_tables(
            [FeatureFunctionAdapter(extension=extension)], [(track, TONE[:length])]
        )
        table.to_parquet(tmp_path / track)
    with pytest.raises(GenrelabError, match="column x is missing for some tracks"):
        load_dataset(tmp_path / "tracks", {"mine": [tmp_path / "a", tmp_path / "b"]})


def test_vamp_plugins_measure_sine_wave(vamp_examples):
    assert extract_features(vamp=f"{VAMP}:zerocrossing:zerocrossings") == {
        "events_a_second": pytest.approx(882, abs=1)
    }
    centroid = extract_features(vamp=f"vamp:{VAMP}:spectralcentroid:logcentroid")
    assert centroid["bin1_mean"] == pytest.approx(441, rel=0.2)


@pytest.mark.parametrize(
    ("extension", "message"),
    [
        ({"vamp": f"{VAMP}:zerocrosing"}, f"Did you mean {VAMP}:zerocrossing?"),
        ({"vamp": f"{VAMP}:zerocrossing:count"}, "Did you mean counts?"),
        ({"vamp": f"{VAMP}:amplitudefollower", "parameters": {"atack": 1}}, "mean attack?"),
        ({"vamp": f"{VAMP}:amplitudefollower", "parameters": {"attack": 9}}, "from 0 to 1"),
    ],
)
def test_invalid_plugin_settings_are_rejected(vamp_examples, extension, message):
    with pytest.raises(GenrelabError, match=message):
        validate_and_hash_extension(CustomFeatureSettings(**extension))


def test_custom_transcription_is_reduced_to_progression(write_function):
    rows = "[(0, 1, 'D:min9'), (1, 2, 'N'), (2, 3, 'G:7'), (3, 4, 'G:9'), (4, 8, 'C')]"
    row = extract_custom_chords(
        CustomTranscriberSettings(function=write_function(rows)), "song", TONE
    )
    assert row == {"key": "C major", "chords": "D:min7 G:7 C:maj", "starts": [0, 2, 4]}


@pytest.mark.parametrize("row", ["(np.nan, 1, 'C')", "(0, 1, 'H:what')", "(0, 'C')"])
def test_transcriber_error_names_track(write_function, row):
    with pytest.raises(GenrelabError, match="failed on song"):
        extract_custom_chords(
            CustomTranscriberSettings(function=write_function(f"[{row}]")), "song", TONE
        )


def test_reads_lab_files_with_sidecar_keys(tmp_path):
    (tmp_path / "a.lab").write_text("0.000\t1.000\tC:maj\n")
    (tmp_path / "a.json").write_text('{"key": "A minor"}')
    (tmp_path / "b.lab").write_text("0.000\t1.000\tN\n")
    rows = read_lab_files(tmp_path, ["jazz/a.wav", "pop/b.wav"])
    assert [(row["key"], row["chords"]) for row in rows] == [("A minor", "C:maj"), ("C major", "")]
    with pytest.raises(GenrelabError, match=r"no \.lab file for 1 of the 1 tracks, such as c"):
        read_lab_files(tmp_path, ["c"])


def test_estimator_is_seeded_and_scaled_on_training_rows():
    values, labels = np.random.default_rng(0).random((40, 3)) * [1, 9, 99], np.arange(20) % 2
    extension = CustomClassifierSettings(
        estimator="sklearn.ensemble:ExtraTreesClassifier", parameters={"n_estimators": 3}
    )
    actual = CustomEstimator(extension, 7).fit(values[:20], labels)
    scaled = StandardScaler().fit(values[:20]).transform(values)
    expected = ExtraTreesClassifier(3, random_state=7).fit(scaled[:20], labels)
    assert (actual.class_scores(values[20:]) == expected.predict_proba(scaled[20:])).all()
    assert actual.pipeline_[0].mean_ == pytest.approx(values[:20].mean(axis=0))


def test_digest_depends_on_code_and_needs_but_not_comments(tmp_path):
    (tmp_path / "ideas.py").write_text("def mine(samples, rate):\n    from parts import x\n")
    extension = CustomFeatureSettings(
        function=f"{tmp_path}/ideas.py:mine", needs=[f"{tmp_path}/weights"]
    )

    def compute_digest(parts, weights="1", unrelated="x = 1"):
        for name, text in {"parts.py": parts, "weights": weights, "other.py": unrelated}.items():
            (tmp_path / name).write_text(text)
        return validate_and_hash_extension(extension)

    assert compute_digest("x = 1") == compute_digest("x = 1  # one", unrelated="x = 2")
    assert (
        len(
            {compute_digest("x = 1"), compute_digest("x = 2"), compute_digest("x = 1", weights="2")}
        )
        == 3
    )


def build_feature_config(**extension):
    return {"extensions": {"features": {"mine": extension}}}


def build_classifier_config(estimator, **parameters):
    extension = {"estimator": estimator, "parameters": parameters}
    return {
        "extensions": {"classifiers": {"mine": extension}},
        "systems": {"s": {"features": "marsyas", "classifier": "mine"}},
    }


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (
            build_feature_config(function="idea.py:mine"),
            "There is no .*idea.py. Did you mean ideas.py?",
        ),
        (build_feature_config(function="ideas.py:mien"), "features.mine: .* Did you mean mine?"),
        (build_feature_config(function="ideas.py"), "write it as file.py:name"),
        (build_feature_config(function="no_such.module:f"), "No module named 'no_such'"),
        (
            build_feature_config(function="ideas.py:mine", parameters={"gian": 1}),
            "Did you mean gain?",
        ),
        (build_feature_config(function="os.path:basename"), r"must take \(samples, sample_rate\)"),
        (build_feature_config(function="ideas.py:mine", table="t.csv"), "exactly one of"),
        (build_feature_config(tabel="t.csv"), "Did you mean table?"),
        (build_feature_config(table="."), "is not a table"),
        (
            build_feature_config(entry="ideas.py:mine"),
            "is not a subclass of genrelab.extractors.Extractor",
        ),
        ({"extensions": {"features": {"mien": {"table": "t"}}}}, "Did you mean mien?"),
        ({"extensions": {"features": {"csc": {"table": "t"}}}}, "that name is taken"),
        (
            build_feature_config(table="t") | {"transcriber": {"folder": "."}},
            "belongs in a variant",
        ),
        (build_classifier_config("sklearn.svm:SVM"), "Did you mean SV"),
        (build_classifier_config("sklearn.svm:SVC", kernal="rbf"), "Did you mean kernel?"),
        (
            build_classifier_config("sklearn.svm:SVR"),
            "returns SVR; expected a scikit-learn classifier",
        ),
    ],
)
def test_invalid_extension_is_rejected_during_planning(
    write_function, tmp_path, monkeypatch, overrides, message
):
    write_function("1")
    monkeypatch.chdir(tmp_path)
    study = {
        "systems": {"s": {"features": "mine", "classifier": "nn"}},
        "studies": {"ideas": {"datasets": "gtzan", "systems": "s"}},
    }
    with pytest.raises(GenrelabError, match=message):
        studies.plan_results(Plan(DEFAULTS, study | overrides), "ideas")


def test_lab_files_do_not_apply_to_synthesised_charts():
    plan = Plan(DEFAULTS, {"variants": {"labs": {"transcriber": {"folder": "labs"}}}})
    inputs = experiments.plan_experiment(plan, "gtzan3", "nested", "svm+harmony@labs").inputs
    assert [lookup["extractor"] for lookup in inputs["looked_up"]] == ["chords"]
    assert experiments.plan_forest(
        plan, "charts", "transcribed", "labs"
    ) == experiments.plan_forest(plan, "charts", "transcribed", "default")
    with pytest.raises(GenrelabError, match="go with recordings"):
        experiments.plan_experiment(plan, "charts", "nested", "harmony-synthesised@labs")


def test_predictions_path_in_workflow_output_is_rejected():
    plan = Plan(DEFAULTS, {"systems": {"theirs": {"predictions": "results/demo/folds.csv"}}})
    with pytest.raises(GenrelabError, match="in a copy"):
        experiments.plan_experiment(plan, "gtzan", "nested", "theirs")


def test_filtered_split_exports_train_and_valid_parts():
    splits = ["train", "valid", "test", None]
    tracks = pd.DataFrame({"track": list("abcd"), "group": "g", "genre": "pop", "split": splits})
    table = build_fold_table(tracks, FilteredProtocol(folds={"repeats": 1}))
    assert dict(table[["track", "part"]].to_numpy()) == {"a": "train", "b": "valid", "c": "test"}
