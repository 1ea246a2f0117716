from concurrent.futures import ThreadPoolExecutor

import pytest

from verdag.core.model.errors import InvalidInput
from verdag.engine.secret_key import derive
from verdag.settings import Settings


def test_all_who_race_to_make_the_key_get_the_same_one_in_a_private_file(tmp_path):
    settings = Settings(home=tmp_path / "new")
    with ThreadPoolExecutor(16) as pool:
        keys = set(pool.map(lambda _: derive(settings, "one"), range(16)))
    [file] = settings.home.iterdir()
    assert (len(keys), file.name, file.stat().st_mode & 0o777) == (1, "secret.key", 0o600)
    assert derive(settings, "another") not in keys


def test_the_setting_stands_in_for_the_file(tmp_path):
    made = derive(Settings(home=tmp_path), "one")
    elsewhere = Settings(home=tmp_path / "other", secret_key=(tmp_path / "secret.key").read_text())
    assert derive(elsewhere, "one") == made
    assert not elsewhere.home.exists()


def test_an_emptied_key_file_is_not_replaced(tmp_path):
    (tmp_path / "secret.key").touch()
    with pytest.raises(InvalidInput, match=r"secret\.key is shorter than 16"):
        derive(Settings(home=tmp_path), "one")
