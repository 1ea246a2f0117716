import pytest

from verdag.core.model.errors import InvalidInput
from verdag.settings import as_environment, load_settings


def test_a_flag_beats_a_variable_and_an_empty_variable_is_unset():
    settings = load_settings({"VERDAG_PARALLELISM": "4", "VERDAG_PORT": "", "VERDAG_ISOLATION": "Fresh"}, parallelism=2)
    assert (settings.parallelism, settings.port, settings.isolation) == (2, 8080, "fresh")


def test_settings_pass_whole_to_another_process():
    settings = load_settings({"VERDAG_HOME": "relative", "VERDAG_RUN_STATE": "all_tasks"}, dags="here", lease=2.5)
    assert load_settings(as_environment(settings)) == settings


@pytest.mark.parametrize(
    ("environ", "words"),
    [({"VERDAG_ISOLATION": "thread"}, "fork, fresh, reuse"), ({"VERDAG_PARALLELISM": "0"}, "VERDAG_PARALLELISM")],
)
def test_a_wrong_value_is_named(environ, words):
    with pytest.raises(InvalidInput) as refusal:
        load_settings(environ)
    assert words in str(refusal.value)
