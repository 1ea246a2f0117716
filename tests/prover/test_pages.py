import pytest

from tests.reports.pages import LARGE, offline_browser


@pytest.mark.service
def test_choosing_a_finding_colours_its_scenario(cli, saved, tmp_path):
    file = tmp_path / "proof.html"
    assert cli("prove", saved(LARGE), "--html", file).returncode == 2
    with offline_browser() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        page.select_option("select", index=5)
        assert page.locator('.node[data-state="failed"]').get_attribute("data-task") == "t5"
        assert page.locator('.node[data-state="upstream_failed"]').count() == 24 + 270
        assert "--outcome t5=fail" in page.inner_text(".command") and not errors
