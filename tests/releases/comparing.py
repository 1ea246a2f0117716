"""Today's answer may have more fields than a release's, and must otherwise be the same."""

import re

# Sentences of 3e6bdfb that were wrong or hard to read, and what each has become. None is for one that is gone.
_OF_AN_UNENDED_RUN = {
    r"The evidence is not complete: .*": None,
    r"The state of (`\S+`) is `none`, which is not terminal\.": r"\1 has not started.",
    r"The state of (.+) is `none`, which is not terminal\.": r"\1 have not started.",
    r"The state of (`\S+` is `\w+`), which is not terminal\.": r"\1.",
}
_OF_A_PARENT_THAT_RAN_LATER = {"rule all_done: `publish` could not run": "`publish` has since succeeded"}


# What 3e6bdfb gave as the note of a false green on which nobody had written one.
_WARNING = re.compile(r"\*\*False green: .*/plugin/verdict\)")
_DATE_OF_A_TIME = re.compile(r"\d{4}-\d\d-\d\d (?=\d\d:\d\d:\d\d)")


def differences(then, now, where=""):
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            if name not in now:
                yield f"{where}.{name} is gone"
            elif not _may_differ(then, name):
                answer = _as_on_that_day(name, value, now[name])
                yield from differences(_corrected(name, value, where), answer, f"{where}.{name}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{where}[{index}]")
    elif then != now or isinstance(then, bool) != isinstance(now, bool):
        yield f"{where} was {then!r}, and is {now!r}"


def _as_on_that_day(name, then, now):
    """A reason gives a time with its date unless that is today, as it was when the release answered."""
    gave_no_date = name == "reason" and isinstance(now, str) and not _DATE_OF_A_TIME.search(then or "")
    return _DATE_OF_A_TIME.sub("", now) if gave_no_date else now


def _corrected(name, value, where):
    if name == "reason" and "/dagRuns/marked/" in where and where.startswith("./verdag/"):
        return _OF_A_PARENT_THAT_RAN_LATER.get(value, value)
    if name == "reasons" and value and value[0].startswith("The run has not ended"):
        return list(filter(None, map(_reworded, value)))
    return value


def _reworded(sentence):
    for pattern, instead in _OF_AN_UNENDED_RUN.items():
        if found := re.fullmatch(pattern, sentence):
            return instead and found.expand(instead)
    return sentence


def _may_differ(then, name):
    grows_with_the_clock = name == "duration" and then.get("end_date") is None
    was_left_empty = name == "bundle_version" and then[name] is None  # by 3e6bdfb
    was_only_a_warning = name == "note" and _WARNING.fullmatch(then[name] or "")
    return grows_with_the_clock or was_left_empty or was_only_a_warning


def assert_kept(then, now):
    found = list(differences(then, now))
    assert then and not found, "\n".join(found)


def without(value, *names):
    """At any depth."""
    if isinstance(value, dict):
        return {name: without(each, *names) for name, each in value.items() if name not in names}
    return [without(each, *names) for each in value] if isinstance(value, list) else value
