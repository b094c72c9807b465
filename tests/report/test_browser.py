import pytest

from report.made_up import CLASSES, LEVELS

PAGES = ["report.html", "lab.html"]
UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
OVERFLOWING = """[...document.body.querySelectorAll('*:not(path)')]
    .filter(each => each.getBoundingClientRect().right > document.documentElement.clientWidth + 1
        || (each.clientWidth && each.scrollWidth > each.clientWidth + 1))
    .map(each => each.tagName + ' ' + each.textContent.slice(0, 40))"""
INK = """Promise.all([...document.images].map(async image => {
    await image.decode();
    const context = new OffscreenCanvas(200, 200).getContext('2d');
    context.drawImage(image, 0, 0, 200, 200);
    const pixels = context.getImageData(0, 0, 200, 200).data;
    let coloured = 0;
    for (let at = 0; at < pixels.length; at += 4) coloured += pixels[at + 2] - pixels[at] > 25;
    return coloured;
}))"""


@pytest.mark.parametrize("page", PAGES)
def test_a_page_loads_with_no_error_and_no_request(browser, results, page):
    browser.open(results / page)
    asked = [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [(results / page).as_uri()]
    for trouble in ("Log.entryAdded", "Runtime.exceptionThrown", "Network.loadingFailed"):
        assert browser.seen(trouble) == []
    assert (
        browser.evaluate("document.querySelectorAll('script, audio, video, iframe, [onerror]').length") == 0
    )
    assert browser.evaluate("[...document.links].every(a => document.getElementById(a.hash.slice(1)))")


def test_every_figure_is_drawn(browser, results):
    browser.open(results / "report.html")
    coloured = browser.evaluate(INK)
    assert len(coloured) == len(list((results / "figures").glob("*.svg"))) == 12
    assert min(coloured) > 20  # data is in colour; axes and text are not


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(
    ("width", "media"), [(1400, "screen"), (850, "screen"), (340, "screen"), (688, "print")]
)
def test_nothing_overflows(browser, results, page, width, media):
    browser.open(results / page, width, media)
    browser.evaluate(UNFOLD)
    assert browser.evaluate(OVERFLOWING) == []


def test_labels_stay_text(browser, results):
    browser.open(results / "report.html")
    browser.evaluate(UNFOLD)
    text = browser.evaluate("document.body.innerText")
    assert all(label in text for label in [*CLASSES, *LEVELS, "<b>twice</b>"])
    browser.open(results / "lab.html")
    assert CLASSES[0] in browser.evaluate("document.body.textContent")


def test_folded_tables_are_printed(browser, results):
    shown = "[...document.querySelectorAll('details table')].map(each => each.checkVisibility())"
    for media, visible in (("screen", False), ("print", True)):
        browser.open(results / "report.html", media=media)
        assert set(browser.evaluate(shown)) == {visible}
