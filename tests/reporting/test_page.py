import shutil
import subprocess
from dataclasses import replace

import firefox
import needs
import pytest
from playwright.sync_api import sync_playwright

from genrelab.reporting.page import build_sections, write_page
from genrelab.reporting.papers import load_papers
from genrelab.reporting.report import Report

SPECIAL_CHARACTERS = '<b>&_%$"=1+1'
OFFLINE_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    chromium = needs.require_program("chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS.split())
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def demo_page(browser, demo_directory, tmp_path_factory):
    """The page in an otherwise empty directory, with its requests and console messages."""
    page_path = tmp_path_factory.mktemp("alone") / "report.html"
    shutil.copy(demo_directory / "report.html", page_path)
    page, requests, console_messages = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: console_messages.append(message.text))
    page.on("pageerror", lambda error: console_messages.append(error))
    page.goto(page_path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(element => element.open = true)")
    return page, requests, console_messages


def test_page_is_self_contained(demo_page):
    page, requests, console_messages = demo_page
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert console_messages == []
    widths = page.eval_on_selector_all(
        "img", "images => images.map(element => element.naturalWidth)"
    )
    assert len(widths) == 9
    assert all(widths)


@pytest.mark.parametrize("width", [320, 1280])
def test_page_has_no_horizontal_overflow(demo_page, width):
    page = demo_page[0]
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_verdicts_come_first_and_match_scorecard(demo_page, demo_results):
    page = demo_page[0]
    assert page.locator("h2").first.inner_text() == "Verdicts, on generated music"
    shown = page.locator("#verdicts td .verdict").all_inner_texts()
    scorecard = Report(demo_results, load_papers).scorecard.query("dataset == 'clips'")
    is_level = scorecard["kind"] == "level"
    assert shown == [*scorecard["verdict"][~is_level], *scorecard["verdict"][is_level]]


@pytest.fixture(scope="module")
def trained_page(browser, trained_directory):
    page = browser.new_page()
    page.goto((trained_directory / "report.html").as_uri())
    return page


def test_links_resolve_and_cover_all_tables_and_figures(demo_page, demo_directory):
    page = demo_page[0]
    links = set(
        page.eval_on_selector_all("a", "elements => elements.map(a => a.getAttribute('href'))")
    )
    anchors = page.eval_on_selector_all(
        "[id]", "elements => elements.map(element => '#' + element.id)"
    )
    assert len(anchors) == len(set(anchors))
    assert {link for link in links if link.startswith("#")} <= set(anchors)
    files = {link for link in links if "/" in link and not link.startswith("#")}
    assert [file for file in files if not (demo_directory / file).exists()] == []
    item_count = page.locator("figure, details:has(table)").count()
    assert len({file.rsplit(".", 1)[0] for file in files}) == item_count > 30
    assert {"#rules", "#examples", "#rejected", "#provenance"} <= links


def test_model_page_starts_with_summary_and_omits_empty_sections(trained_page):
    assert trained_page.locator("h1 + .answer").inner_text().startswith("The model has an accuracy")
    assert trained_page.locator("h2").all_inner_texts()[:2] == ["Genres", "Excluded files (3)"]
    text = trained_page.locator("body").inner_text()
    assert "not run" not in text
    assert "--model 'results/my music/model'" in text


def test_collection_page_lists_verdicts_after_scores(collection_results):
    names = [section.name for section in build_sections(Report(collection_results, load_papers))]
    assert names.index("genres") < names.index("scores") < names.index("verdicts")
    tables = {
        (table.paper, table.name)
        for section in build_sections(Report(collection_results, load_papers))
        for table in section.tables
    }
    assert ("anglade2010", "table6") in tables
    assert ("anglade2010", "table1") not in tables


def test_narrow_viewport_keeps_first_column_and_figure_width(trained_page):
    trained_page.set_viewport_size({"width": 320, "height": 800})
    matrix = trained_page.locator("[id='tables/mistakes'] .scroll").first
    assert matrix.evaluate("box => { box.scrollLeft = 999; return box.scrollLeft }") > 0
    assert matrix.locator("td").first.bounding_box()["x"] == matrix.bounding_box()["x"]
    assert trained_page.locator("img").first.bounding_box()["width"] > 600
    assert trained_page.evaluate("document.documentElement.scrollWidth") <= 320


def test_dark_mode_has_light_text_on_dark_background(trained_page):
    trained_page.emulate_media(color_scheme="dark")
    cell = trained_page.locator("td").first
    foreground, background = (
        cell.evaluate(f"element => +getComputedStyle(element).{key}.match(/\\d+/)[0]")
        for key in ("color", "backgroundColor")
    )
    assert foreground > 200 > 50 > background


@pytest.fixture(scope="module")
def firefox_session(tmp_path_factory):
    with firefox.open_session(tmp_path_factory.mktemp("firefox")) as session:
        yield session


@pytest.mark.parametrize("browser_name", ["chromium", "firefox"])
def test_printed_page_includes_all_columns_and_collapsed_tables(
    library_page, browser_name, request, tmp_path
):
    if browser_name == "firefox":
        pdf = request.getfixturevalue("firefox_session").print_page(library_page.url)
    else:
        pdf = library_page.pdf(format="A4")
    (tmp_path / "page.pdf").write_bytes(pdf)
    command = [needs.require_program("pdftotext"), "-layout", tmp_path / "page.pdf", "-"]
    pdf_text = " ".join(subprocess.check_output(command, encoding="utf-8").split())
    rows = library_page.eval_on_selector_all(
        "details:not([open]) .matrices tbody tr",
        "elements => elements.map(row => [...row.cells].map(cell => cell.textContent))",
    )
    numbers = [" ".join(row[1:]) for row in rows]
    assert {len(row.split()) for row in numbers} == {17}
    assert [row for row in numbers if row not in pdf_text] == []
    assert "seed: 7" in pdf_text


def test_navigation_link_opens_collapsed_table(browser, firefox_session, demo_directory):
    page = browser.new_page()
    page.goto((demo_directory / "report.html").as_uri())
    labels = page.locator("nav a").all_inner_texts()
    assert {"Table 1", "Table 8", "Figure 3"} <= set(labels)
    assert labels.count("McNemar's tests") == 3
    table = page.locator("[id='tables/significance'] table").first
    assert not table.is_visible()
    page.click("nav a[href='#tables/significance']")
    table.wait_for(state="visible", timeout=10_000)

    script = "return document.getElementById('tables/significance').parentElement.open"
    assert firefox_session.evaluate(page.url, script)


@pytest.fixture(scope="module")
def library_page(browser, library_directory):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.goto((library_directory / "report.html").as_uri())
    return page


@pytest.mark.parametrize(
    "expected",
    [
        "Of the 23 genres in “R&B_100%”, 7 were excluded",
        "The artist of 16 tracks is unknown",
        "The codec is confounded with genre",
        "Possible leak: svm-shuffled-labels scores above chance on “R&B_100%”",
        "an artist can leak from the training folds",
    ],
)
def test_header_includes_warning(library_page, expected):
    assert expected in library_page.locator("header").inner_text()


def test_counts_link_to_lists_with_artists_and_remedies(library_page):
    def get_link_target(text):
        anchor = library_page.get_by_role("link", name=text).get_attribute("href")
        return library_page.locator(f"[id='{anchor[1:]}']")

    excluded = get_link_target("318 files were excluded")
    assert excluded.locator("tbody tr").count() == 200
    assert "Keep one copy of each recording" in excluded.inner_text()
    assert "rare 0/128\tBand 17\t" in excluded.inner_text()
    assert "genre 1/1\tBand 1\t" in get_link_target("10 tracks may be mislabelled").inner_text()
    assert "4 for duplicating another file" in library_page.locator("#data").inner_text()


@pytest.mark.parametrize(("width", "media"), [(320, "screen"), (680, "print"), (1280, "screen")])
def test_page_with_16_genres_fits_width(library_page, width, media):
    library_page.set_viewport_size({"width": width, "height": 900})
    library_page.emulate_media(media=media)
    assert library_page.locator("[id='tables/genres'] tbody tr").count() == 16
    assert library_page.evaluate("document.documentElement.scrollWidth") <= width


def test_tables_fit_printed_page_width(browser, demo_directory):
    page = browser.new_page(viewport={"width": 680, "height": 900})  # 18 cm
    page.goto((demo_directory / "report.html").as_uri())
    max_right_script = (
        "elements => Math.max(...elements.map(element => element.getBoundingClientRect().right))"
    )
    assert page.eval_on_selector_all("table", max_right_script) > 680
    page.emulate_media(media="print")
    assert page.eval_on_selector_all("table", max_right_script) <= 680


def test_special_characters_are_escaped_in_html(demo_page):
    page = demo_page[0]
    assert page.locator("b").count() == 0
    for section in ("anglade2010", "rules", "data", "rejected", "provenance"):
        assert SPECIAL_CHARACTERS in page.locator(f"#{section}").inner_text()


def test_page_reports_leak_and_truncates_rejected_files(
    sensitivity_results, sensitivity_directory, demo_results, tmp_path
):
    shutil.copytree(sensitivity_directory / "figures", tmp_path / "figures")
    rejected = demo_results.rejected.loc[[0] * 5000].assign(
        file=[f"{n % 2500}.mp3" for n in range(5000)]
    )
    study = sensitivity_results.study | {"leaks": ["svm scores above chance"]}
    study_results = replace(sensitivity_results, study=study, rejected=rejected)
    write_page(Report(study_results, load_papers), tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "svm scores above chance" in html
    assert "Excluded files (2500)" in html
    assert "These are the first 200" in html
    assert html.count(".mp3") == 200
