"""Why an instance is as it is, told from its first cause on."""

from collections.abc import Sequence

from msgspec import Struct

from verdag.core.model.instances import Instance, InstanceKey
from verdag.reports.explain import Explanation, Link
from verdag.reports.html.drawing import state_of_task


class Story(Struct):
    subject: Link
    first_cause: Link  # the subject itself, if nothing lies behind it
    between: list[Link]  # the other causes, each before its effects

    @property
    def links(self) -> list[Link]:
        return [self.first_cause, *self.between, self.subject]


def story_of(explained: Explanation, focus: InstanceKey | str) -> Story | None:
    """None if the run has no such task. Of a mapped task as a whole, it is that of the most telling index."""
    task_id, index = (focus, None) if isinstance(focus, str) else focus
    own = [each for each in explained.instances if each.task_id == task_id]
    if not own:
        return None
    telling = state_of_task([each.state for each in own])
    subject = min(own, key=lambda each: (each.map_index != index, each.state != telling))
    *causes, last = _causes_first(explained.chain(subject))
    first = _link_of(explained.origin(subject), causes) or (causes[0] if causes else last)
    return Story(last, first, [link for link in causes if link is not first])


def _causes_first(chain: Sequence[Link]) -> list[Link]:
    ordered: list[Link] = []
    effects: list[Link] = []
    for link in chain:
        while effects and effects[-1].depth >= link.depth:
            ordered.append(effects.pop())
        effects.append(link)
    return ordered + effects[::-1]


def _link_of(instance: Instance, links: Sequence[Link]) -> Link | None:
    return next((link for link in links if link.instance.key == instance.key), None)
