# The input and params functions of individual rules, in the order of the rule files.

from genrelab.reporting.papers import hash_papers
from genrelab.storage.download.local_copies import hash_local_copies
from genrelab.studies.model_origin import require_same_origin
from genrelab.studies.planning import (
    augmentation,
    corpora,
    experiments,
    extraction,
    priorities,
    repeats,
    studies,
    training,
)


def get_download_settings(wildcards):
    """Include a hash of the user's local copies, which may change at any time."""
    settings = plan_job(corpora.plan_download, **wildcards).settings
    mirror = Path(settings["mirror"]) if settings["mirror"] else None
    source = plan.downloads[wildcards.download]
    directory = get_results_directory() / "downloads"
    return settings | {"copies": hash_local_copies(source, directory, mirror)}


def get_download_locations(planner):
    """Return an input function for the downloads that a job reads."""
    return lambda wildcards: get_paths(
        rules.download_source.output.location, plan_job(planner, **wildcards).inputs["locations"]
    )


@exit_on_error()
def get_rendering_inputs(wildcards):
    if corpora.is_local(plan, wildcards.corpus):
        return {"tracks": rules.list_shard.output.tracks}
    return {"tracks": rules.list_corpus.output.manifest, "midi": rules.list_corpus.output.generated}


@exit_on_error()
def get_inspection_inputs(wildcards):
    if corpora.is_rendered(plan, wildcards.corpus, wildcards.shard):
        return {"tracks": rules.render_midi.output.tracks, "audio": rules.render_midi.output.audio}
    if corpora.is_local(plan, wildcards.corpus):
        return {"tracks": rules.list_shard.output.tracks}
    return {"tracks": rules.list_corpus.output.manifest}


def get_assembly_inputs(wildcards):
    inputs = plan_job(experiments.plan_dataset_assembly, **wildcards).inputs
    return {
        "manifest": get_paths(rules.list_corpus.output.manifest, inputs["manifest"])[0],
        "inspected": get_paths(rules.inspect_recordings.output.tracks, inputs["inspected"]),
    }


def get_study_tracks(wildcards):
    inputs = plan_job(studies.plan_fold_export, **wildcards).inputs
    return get_paths(rules.assemble_dataset.output.tracks, inputs["tracks"])


@exit_on_error()
def get_audio_inputs(wildcards):
    """Return the table of a shard's tracks, and their audio if the workflow renders it."""
    if plan.get_corpus(wildcards.corpus).content_type == "charts":
        output = rules.synthesise_charts.output
        return {"tracks": output.tracks, "audio": output.audio}
    inputs = {"tracks": rules.inspect_recordings.output.tracks}
    if corpora.is_rendered(plan, wildcards.corpus, wildcards.shard):
        inputs["audio"] = rules.render_midi.output.audio
    return inputs


def get_extraction_priority(wildcards):
    return priorities.get_extraction_priority(plan, wildcards.corpus, wildcards.get("seeds", ""))


def get_gpu_count(wildcards):
    return resources.count_gpus(plan, dict(wildcards))


def get_feature_inputs(planner):
    """Return an input function for a job's extracted features, user's tables and charts."""

    def get_job_features(wildcards):
        inputs = plan_job(planner, **wildcards).inputs
        return {
            "extracted": get_paths(SHARD_FEATURES, inputs["extracted"]),
            "looked_up": get_paths(rules.look_up_features.output.features, inputs["looked_up"]),
            "symbolic": get_paths(rules.list_corpus.output.manifest, inputs["symbolic"]),
        }

    return get_job_features


def get_training_inputs(planner):
    """Return an input function for what a system needs to train, beyond its features."""

    def get_job_inputs(wildcards):
        inputs = plan_job(planner, **wildcards).inputs
        paths = {"copies": get_paths(AUGMENTED_FEATURES, inputs["copies"], **wildcards)}
        if "forest" in inputs:
            paths["forest"] = get_paths(rules.grow_forest.output.forest, inputs["forest"])
        if "charts" in inputs:
            paths["charts"] = get_paths(rules.list_corpus.output.manifest, inputs["charts"])
            paths["chart_tracks"] = get_paths(
                rules.assemble_dataset.output.tracks, inputs["chart_tracks"]
            )
        return paths

    return get_job_inputs


def get_subsets(wildcards):
    experiment = {name: wildcards[name] for name in ("dataset", "protocol", "system")}
    inputs = plan_job(experiments.plan_experiment, **experiment).inputs
    return get_paths(rules.select_features.output.subsets, inputs["subsets"])


def get_cross_validation_priority(wildcards):
    return priorities.get_cross_validation_priority(plan, wildcards.system, wildcards.repeat)


def get_perturbed_features(wildcards):
    inputs = plan_job(augmentation.plan_robustness_test, **wildcards).inputs
    return get_paths(AUGMENTED_FEATURES, inputs["altered"], **wildcards)


@exit_on_error()
def get_model_inputs(wildcards):
    """Also reject a run that would replace the model of another collection."""
    job, invocation = plan_job(training.plan_model_training, **wildcards), get_invocation()
    if job.settings["origin"] and not invocation.is_query:
        require_same_origin(
            get_results_directory() / wildcards.study,
            Path(job.settings["origin"]),
            force=invocation.is_forced,
        )
    return {
        "tracks": get_paths(rules.assemble_dataset.output.tracks, job.inputs["tracks"]),
        "rules": get_paths(rules.grow_forest.output.forest, job.inputs["rules"]),
    }


def get_study_inputs(wildcards):
    """Return the paths of every result that the study reports, by type."""
    outputs = {
        "predictions": rules.cross_validate.output.predictions,
        "altered": rules.cross_validate_altered.output.predictions,
        "tracks": rules.assemble_dataset.output.tracks,
        "rejected": rules.assemble_dataset.output.rejected,
        "rendered": rules.synthesise_charts.output.tracks,
        "selections": rules.select_features.output.subsets,
        "forests": rules.grow_forest.output.forest,
        "separations": SHARD_FEATURES,
        "examples": rules.illustrate_stage.output.example,
        "locations": rules.download_source.output.location,
    }
    inputs = plan_job(studies.plan_results, **wildcards).inputs
    return {name: get_paths(outputs[name], entries) for name, entries in inputs.items()}


def get_paper_hashes(wildcards):
    """Hash the study's papers, which are imported by name and so are not in the script's hash."""
    return {"papers": list(hash_papers(plan.config.studies[wildcards.study].papers))}


def get_provenance_inputs(wildcards):
    inputs = plan_job(plan_provenance, **wildcards).inputs
    return {
        "tracks": get_paths(rules.assemble_dataset.output.tracks, inputs["tracks"]),
        "locations": get_paths(rules.download_source.output.location, inputs["locations"]),
    }


def get_study_results(*names):
    names_with_model = [name for name in names if plan.config.studies[name].model]
    return [
        *expand(rules.write_report.output.page, study=names),
        *expand(rules.record_provenance.output.provenance, study=names),
        *expand(rules.train_model.output.model, study=names_with_model),
    ]


def get_study_downloads(*names):
    @exit_on_error()
    def get_locations(wildcards):
        return get_paths(
            rules.download_source.output.location, studies.list_downloads(plan, *names)
        )

    return get_locations
