from hypothesis import given
from hypothesis import strategies as st

from tests.reports.pages import WAREHOUSE, warehouse_id
from verdag.reports.html.labels import LABEL_CHARS, short_labels


def test_long_ids_keep_the_words_that_differ():
    labels = short_labels([each.task_id for each in WAREHOUSE.tasks])
    assert len(set(labels.values())) == 302 and max(map(len, labels.values())) <= LABEL_CHARS
    assert labels[warehouse_id(3, 17, "check")] == "region_3.load_…17_check_…files"
    assert labels["start"] == "start"


def test_ids_without_separators_are_shortened_too():
    labels = short_labels([f"{'x' * 100}{number}{'y' * 100}" for number in range(300)])
    assert len(set(labels.values())) == 300 and max(map(len, labels.values())) <= LABEL_CHARS


@given(st.sets(st.lists(st.sampled_from(["warehouse_table_", "a_", "b.", "1", "Ü"]), min_size=1).map("".join)))
def test_no_two_ids_share_a_label(ids):
    assert len(set(short_labels(ids).values())) == len(ids)
