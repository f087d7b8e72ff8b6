"""The site's search, in a real browser."""

import gzip
from urllib.parse import quote

import pytest
from course_text import chapter_sections, plain
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
# What a reader types, and the chapter and heading that must come first.
TAUGHT = {
    "Wilson": "04 Solve it instead: the Wilson interval",
    "wilson score interval": "04 Solve it instead: the Wilson interval",
    "Wald": "04 The catch",
    "Clopper–Pearson": "04 When the promise must hold",
    "rule of three": "04 No errors seen",
    "McNemar": "05 McNemar's test",
    "McNemar's test": "05 McNemar's test",
    "McNemar’s test": "05 McNemar's test",
    "mcnemars test": "05 McNemar's test",
    "mid p": "05 McNemar's test",
    "t test": "05 Folds, and where t comes from",
    "t-test": "05 Folds, and where t comes from",
    "Student’s t": "05 Folds, and where t comes from",
    "z test": "05 Could luck alone have done it?",
    "p value": "05 Could luck alone have done it?",
    "Tango": "05 An interval for paired rows",
    "Newcombe": "05 On trial",
    "F test": "06 Exercise 6.5: use all ten differences (3 points)",
    "5x2cv": "06 The 5x2cv test",
    "k-fold": "06 Testing with limited data",
    "Nadeau and Bengio": "06 The corrected t",
    "leave one out": "06 What does the average estimate?",
    "nested cross validation": "07 Tuning is learning too",
    "nearest neighbours": "07 Learning from noise",
    "ROC": "08 Every threshold at once",
    "Brier score": "08 Metrics that reward honesty",
    "ECE": "08 Does 30% mean 30%?",
    "Platt scaling": "08 Repairing the probabilities",
    "DeLong’s test": "08 The AUC on trial",
    "Jeffreys": "04 When the promise must hold",
    "permutation test": "09 A p-value, by swapping",
    "Holm's correction": "10 Bonferroni and Holm",
    "Bonferroni": "10 Bonferroni and Holm",
    "Wilcoxon": "10 Two learners: the signed-rank test",
    "Friedman's test": "10 Several learners: the Friedman test",
    "Nemenyi": "10 Which learners differ?",
    "winner’s curse": "02 The winner's curse",
    "central limit theorem": "03 Why averages make bells",
    "PPI": "12 Correct the judge",
    "pass@k": "12 pass@k",
    "F1": "01 Four questions for one matrix",
    # No term of the glossary: the text alone finds these.
    "smoke alarm": "05 McNemar on trial (optional)",
    "Hesterberg": "09 Further reading",
}


def search(page, address, words):
    page.goto(f"{address}search.html?q={quote(words)}")
    expect(page.locator("#search-status")).to_contain_text(".", timeout=60_000)
    return page.locator("#search-results a")


def test_the_section_that_teaches_a_method_comes_first(page, address):
    found = {}
    for words in TAUGHT:
        first = search(page, address, words).first
        chapter = first.get_attribute("href").removeprefix("chapters/")[:2]
        found[words] = f"{chapter} {first.inner_text()}".replace("’", "'")
    assert found == TAUGHT


@pytest.mark.parametrize("width", [390, 1280])
def test_a_result_opens_at_its_section(page, address, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address + "chapters/01-errors.html")
    if width == 390:
        page.locator("label.nav-overlay-icon").click()
    page.get_by_placeholder("Search").fill("Wilson")
    page.keyboard.press("Enter")
    page.locator("#search-results a").first.click()
    page.wait_for_load_state("networkidle")
    expect(page.get_by_role("heading", name="Solve it instead")).to_be_in_viewport(timeout=60_000)


def test_more_results_come_on_request(page, address):
    results = search(page, address, "flights")
    shown = results.count()
    page.get_by_role("button", name="Show more").click()
    expect(results.nth(shown)).to_be_focused(timeout=60_000)


@pytest.mark.parametrize("words", ["Cohen's kappa", "zzzzqq", "<img src=gone onerror=fail()>"])
def test_what_the_site_lacks_is_not_found(page, address, words):
    assert search(page, address, words).count() == 0
    expect(page.locator("#search-status")).to_have_text(f"Nothing was found for “{words}”.")


def test_from_a_disk_the_glossary_is_searched(browser, site):
    with browser.new_page() as page:
        results = search(page, f"{site.as_uri()}/", "McNemar's test")
        expect(page.locator("#search-status")).to_contain_text("python -m http.server")
        results.first.click()
        expect(page.get_by_role("heading", name="McNemar’s test")).to_be_in_viewport(timeout=60_000)


def test_the_index_holds_nothing_that_is_folded_or_follows_a_spoiler_warning(site):
    def runs(text):
        words = plain(text).split()
        return {" ".join(words[start : start + 8]) for start in range(len(words) - 7)}

    shown, secret = set(), set()
    spoiled = set()
    for (chapter, _), text in chapter_sections():
        if text.startswith("Compare notes"):
            spoiled.add(chapter)
        for place, part in enumerate(text.replace("</details>", "<details>").split("<details>")):
            body = part if place else part.partition("\n")[2]
            (secret if place % 2 or chapter in spoiled else shown).update(runs(body))
    fragments = [gzip.decompress(path.read_bytes()) for path in site.glob("pagefind/fragment/*")]
    indexed = runs(b" ".join(text for text in fragments if b"chapters/" in text).decode())
    assert len(indexed & shown) > 10_000 and len(secret) > 3000
    assert (indexed | runs((site / "_static/terms.js").read_text())) & (secret - shown) == set()
