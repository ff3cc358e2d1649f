# From a study's predictions to its scores, tables, figures, verdicts and page.


rule illustrate_stage:
    """Transcribe or separate one recording, as an example for the report."""
    input:
        tracks=rules.assemble_dataset.output.tracks,
        locations=get_download_locations(extraction.plan_illustration),
        stamp=get_stamp("illustrate_stage"),
    output:
        example="results/cache/datasets/{dataset}/examples/{stage}.json",
    log:
        "results/logs/illustrate_stage/{dataset}/{stage}.log",
    wildcard_constraints:
        stage="chords|separation",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(1500),
        runtime=get_resource(5),
    params:
        settings=get_settings(extraction.plan_illustration),
        code=get_code_hash("illustrate_stage"),
    script:
        "../workflow_scripts/illustrate_stage.py"


rule gather_findings:
    """Aggregate a study's results: scores, confidence intervals and paired tests."""
    input:
        unpack(get_study_inputs),
        folds=rules.export_folds.output.folds,
        stamp=get_stamp("gather_findings"),
    output:
        findings=directory("results/cache/studies/{study}"),
        scores=report(
            "results/{study}/scores.csv", caption="captions/scores.rst", category="{study}"
        ),
        comparisons=report(
            "results/{study}/comparisons.csv",
            caption="captions/comparisons.rst",
            category="{study}",
        ),
        rejected=report(
            "results/{study}/rejected.csv", caption="captions/rejected.rst", category="{study}"
        ),
        artists="results/{study}/artists.csv",
        excerpts="results/{study}/excerpts.csv",
        predictions="results/{study}/predictions.csv",
        by_size="results/{study}/predictions_by_size.csv",
        rules=directory("results/cache/folders/{study}/rules"),
    log:
        "results/logs/gather_findings/{study}.log",
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.GATHERING.estimate_memory_mb),
        runtime=get_resource(resources.GATHERING.estimate_minutes),
    params:
        settings=get_settings(studies.plan_results),
        code=get_code_hash("gather_findings"),
    script:
        "../workflow_scripts/gather_findings.py"


rule write_tables:
    """Write each table as CSV, Markdown and LaTeX, beside the published values."""
    input:
        findings=rules.gather_findings.output.findings,
        stamp=get_stamp("write_tables"),
    output:
        report(
            directory("results/cache/folders/{study}/tables"),
            caption="captions/table.rst",
            category="{study}",
            subcategory="Tables",
            patterns=["{table}.csv"],
        ),
    log:
        "results/logs/write_tables/{study}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.PRESENTATION.estimate_memory_mb),
        runtime=get_resource(resources.PRESENTATION.estimate_minutes),
    params:
        settings=get_paper_hashes,
        code=get_code_hash("write_tables"),
    script:
        "../workflow_scripts/write_tables.py"


rule draw_figures:
    """Draw each figure as PDF and PNG."""
    input:
        findings=rules.gather_findings.output.findings,
        stamp=get_stamp("draw_figures"),
    output:
        report(
            directory("results/cache/folders/{study}/figures"),
            caption="captions/figure.rst",
            category="{study}",
            subcategory="Figures",
            patterns=["{figure}.png"],
        ),
    log:
        "results/logs/draw_figures/{study}.log",
    priority: priorities.BLOCKING
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.PRESENTATION.estimate_memory_mb),
        runtime=get_resource(resources.PRESENTATION.estimate_minutes),
    params:
        settings=get_paper_hashes,
        code=get_code_hash("draw_figures"),
    script:
        "../workflow_scripts/draw_figures.py"


rule judge_claims:
    """Test each claim of each paper."""
    input:
        findings=rules.gather_findings.output.findings,
        stamp=get_stamp("judge_claims"),
    output:
        report(
            "results/{study}/scorecard.csv", caption="captions/scorecard.rst", category="{study}"
        ),
    log:
        "results/logs/judge_claims/{study}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.PRESENTATION.estimate_memory_mb),
        runtime=get_resource(resources.PRESENTATION.estimate_minutes),
    params:
        settings=get_paper_hashes,
        code=get_code_hash("judge_claims"),
    script:
        "../workflow_scripts/judge_claims.py"


rule write_report:
    """Write the self-contained HTML report, the methods section and the bibliography."""
    input:
        findings=rules.gather_findings.output.findings,
        tables=rules.write_tables.output[0],
        figures=rules.draw_figures.output[0],
        scorecard=rules.judge_claims.output[0],
        stamp=get_stamp("write_report"),
    output:
        page=report("results/{study}/report.html", caption="captions/page.rst", category="{study}"),
        methods="results/{study}/methods.txt",
        methods_latex="results/{study}/methods.tex",
        bibliography="results/{study}/references.bib",
    log:
        "results/logs/write_report/{study}.log",
    conda:
        CONDA_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=get_resource(resources.PRESENTATION.estimate_memory_mb),
        runtime=get_resource(resources.PRESENTATION.estimate_minutes),
    params:
        settings=get_paper_hashes,
        code=get_code_hash("write_report"),
    script:
        "../workflow_scripts/write_report.py"
