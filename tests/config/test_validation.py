import needs
import pytest

from genrelab.errors import GenrelabError
from genrelab.studies.config.schema import Configuration
from genrelab.studies.config.validation import load_default_config
from genrelab.studies.planning import experiments, extraction, grid, studies
from genrelab.studies.planning.plan import Plan

DEFAULTS = load_default_config(needs.ROOT)
DEFINITIONS = {"datasets", "systems", "variants", "studies"}


def test_config_yaml_matches_model_defaults():
    library_defaults = Configuration(datasets={}, systems={}, studies={})
    file_defaults = {key: value for key, value in DEFAULTS.items() if key not in DEFINITIONS}
    assert file_defaults == library_defaults.model_dump(mode="json", exclude=DEFINITIONS)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"colection": "x"}, "colection is not a setting. Did you mean collection?"),
        ({"Seed": 1}, "Did you mean seed?"),
        ({"trees": 5}, "Did you mean trees, inside forest?"),
        ({"forest": {"tress": 5}}, "forest.tress is not a setting. Did you mean trees?"),
        ({"classifiers": {"mlp": {"epoch": 5}}}, "Did you mean epochs?"),
        ({"studies": {"demo": {"protocol": "paper"}}}, "Did you mean protocols?"),
        ({"variants": {"v": {"forest": {"tree": 1}}}}, "variants.v.forest.tree is not a setting"),
        ({"forest": {"query_sampling": 2}}, "forest.query_sampling cannot be 2"),
        ({"transcription": {"method": "dnb"}}, "'dbn', 'fitted', 'deep', 'vamp-nnls' or"),
        ({"skip": "ismir4"}, "skip: ismir4 is not defined. Did you mean ismir04?"),
        ({"studies": {"s": {"datasets": "gtzan", "systems": "smv"}}}, "Did you mean svm?"),
        ({"studies": {"s": {"datasets": "gtzan", "systems": "svm@diatonik"}}}, "mean diatonic?"),
        ({"studies": {"cache": {"datasets": "gtzan", "systems": "svm"}}}, "that name is taken"),
        ({"studies": {"../up": {"datasets": "gtzan", "systems": "svm"}}}, "should match pattern"),
        (
            {"systems": {"half": {"features": "marsyas"}}},
            "half requires one of the keys classifier, ",
        ),
        ({"systems": {"s": {"parts": ["chrods"]}}}, "Did you mean chords?"),
        ({"systems": {"s": {"parts": ["profile", "profile"]}}}, "feature set is listed twice"),
        (
            {"systems": {"combined": {"classifier": "svm"}}},
            "`parts` cannot be combined with `classifier`",
        ),
        ({"systems": {"s": {"like": "smv"}}}, "Did you mean svm?"),
        ({"systems": {"svm": {"like": "svm+harmony"}}}, "inherits from itself"),
        ({"systems": {"svm": {"selct": True}}}, "Did you mean select?"),
        ({"studies": {"demo": {"protocols": "nestd"}}}, "Did you mean nested?"),
        ({"datasets": {"d": {"source": "gtzn"}}}, "Did you mean gtzan?"),
        ({"shards": {"gtzn": 3}}, "Did you mean gtzan?"),
        ({"download": {"urls": {"gtzn": [{"url": "http://a/b"}]}}}, "Did you mean gtzan?"),
        ({"datasets": {"gtzan4": {"charts": "charts"}}}, "must list the same number of genres"),
    ],
)
def test_invalid_setting_is_rejected_with_suggestion(overrides, message):
    with pytest.raises(GenrelabError) as error:
        Plan(DEFAULTS, overrides)
    assert message in str(error.value)


def test_null_section_keeps_defaults_and_title_is_coerced():
    titles = {"demo": {"title": None}, "collection": {"title": 2024}}
    config = Plan(DEFAULTS, {"forest": None, "studies": titles}).config
    assert config.forest.trees == 30
    assert [config.studies[name].title for name in titles] == ["", "2024"]


def test_command_line_values_are_coerced():
    overrides = {
        "skip": "ismir04, gtzan",
        "collection": 2024,
        "shards": 7,
        "forest": {"trees": "5"},
    }
    config = Plan(DEFAULTS, overrides).config
    assert config.skip == ("ismir04", "gtzan")
    assert config.collection == "2024"
    assert (config.shards, config.forest.trees, config.forest.min_leaf) == (7, 5, 5)


def test_skipped_dataset_is_neither_run_nor_downloaded():
    plan = Plan(DEFAULTS, {"skip": "ismir04"})
    assert {
        experiment.dataset for experiment in grid.list_experiments(plan, "lampropoulos2005")
    } == {"gtzan4"}
    assert len(studies.list_downloads(plan, "anglade2010", "lampropoulos2005")) == 6
    assert len(studies.list_downloads(Plan(DEFAULTS, {}), "anglade2010")) == 7


def test_gtzan3_computes_only_its_three_genres():
    inputs = experiments.plan_experiment(Plan(DEFAULTS, {}), "gtzan3", "nested", "svm").inputs
    assert {item["shard"].split("-")[0] for item in inputs["extracted"]} == {
        "classical",
        "jazz",
        "pop",
    }


def test_variant_shares_unaffected_inputs():
    plan = Plan(DEFAULTS, {})
    baseline, diatonic = (
        experiments.plan_experiment(plan, "gtzan3", "nested", system).inputs
        for system in ("svm+harmony", "svm+harmony@diatonic")
    )
    assert [name for name in baseline if baseline[name] != diatonic[name]] == ["forest"]
    assert baseline["subsets"] == experiments.get_subset_wildcards(plan, "gtzan3", "mlp", "nested")
    assert baseline["subsets"] != experiments.get_subset_wildcards(
        plan, "gtzan3", "svm-shuffled-labels", "nested"
    )


def test_system_inherits_overrides_of_its_base():
    overrides = {
        "svm": {"features": "marsyas"},
        "combined": {"parts": ["chords", "csc", "profile"]},
    }
    systems = Plan(DEFAULTS, {"systems": overrides}).systems
    assert systems["svm+shuffled-harmony"].extractors() == ["marsyas", "chords"]
    assert systems["without-harmony"].extractors() == ["csc", "profile"]
    assert systems["svm-shuffled-labels"].against == ()


def test_control_flag_is_independent_of_system_name():
    overrides = {
        "systems": {"unshuffled-svm": {"like": "svm"}, "plain": {"like": "confounds"}},
        "studies": {"s": {"datasets": "gtzan3", "systems": "unshuffled-svm, plain"}},
    }
    metadata = studies.plan_results(Plan(DEFAULTS, overrides), "s").settings["study"]["systems"]
    assert {name: system["control"] for name, system in metadata.items()} == {
        "unshuffled-svm": False,
        "plain": True,
    }


def test_only_systems_with_equal_folds_are_compared():
    names = ["svm", "svm@seed-1", "svm+harmony@seed-1", "svm+harmony@seed-2", "csc-mlp10"]
    study = {"datasets": "gtzan3", "systems": [*names, "svm+harmony@diatonic"]}
    overrides = {"systems": {"svm": {"against": ["csc-mlp10"]}}, "studies": {"s": study}}
    settings = studies.plan_results(Plan(DEFAULTS, overrides), "s").settings
    assert {system: baseline for _, _, system, baseline, _ in settings["pairs"]} == {
        "svm+harmony@seed-1": "svm@seed-1",
        "svm+harmony@diatonic": "svm",
    }
    assert "svm is not compared with csc-mlp10" in settings["study"]["warnings"][0]


def test_separation_uses_five_seeds():
    plan = Plan(DEFAULTS, {})
    experiment = experiments.plan_experiment(plan, "gtzan4", "filtered", "csc-nn")
    wildcards = experiment.inputs["extracted"][0]
    separations = extraction.plan_extraction(plan, **wildcards).settings["seeds"]
    assert len(set(separations)) == 5


def create_collection_plan(tmp_path, artists, **overrides):
    lines = ["path,genre,artist"]
    for genre, count in artists.items():
        for index in range(6):
            (tmp_path / f"{genre}{index}.wav").touch()
            artist = f"{genre} {index % count}" if count else ""
            lines.append(f"{genre}{index}.wav,{genre},{artist}")
    (tmp_path / "sheet.csv").write_text("\n".join(lines))
    return Plan(DEFAULTS, {"collection": str(tmp_path / "sheet.csv"), **overrides})


@pytest.mark.parametrize(
    ("artists", "headline", "note"),
    [
        ({"fado": 3, "tango": 4}, "artist", ""),
        ({"fado": 0, "tango": 0}, "nested", "No artists are given"),
        ({"fado": 2, "tango": 4}, "nested", "there are fewer in fado"),
    ],
)
def test_artist_protocol_is_headline_given_enough_artists(tmp_path, artists, headline, note):
    plan = create_collection_plan(tmp_path, artists)
    study = studies.plan_results(plan, "collection").settings["study"]
    assert study["headline"] == headline
    assert note in study["datasets"]["collection"]["note"]


def test_forest_training_source_for_collection(tmp_path):
    def get_training_dataset(genres, **overrides):
        plan = create_collection_plan(tmp_path, dict.fromkeys(genres, 0), **overrides)
        return experiments.get_training_source(plan, "collection", "svm+harmony").dataset

    for genre in ("Fado", "Tango"):
        (tmp_path / "charts" / genre).mkdir(parents=True)
        (tmp_path / "charts" / genre / "song.txt").write_text("C G Am F")
    assert get_training_dataset(["Classical", "Jazz", "Pop"], mirror=str(tmp_path)) == "charts"
    assert get_training_dataset(["Classical", "Jazz", "Pop"]) == "collection"
    assert get_training_dataset(["Classical", "Jazz"], mirror=str(tmp_path)) == "collection"
    assert (
        get_training_dataset(["fado", "tango"], charts=str(tmp_path / "charts"))
        == "collection-charts"
    )
