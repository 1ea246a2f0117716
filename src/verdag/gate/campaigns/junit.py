"""A campaign's results as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verdag.gate.campaigns.runner import CaseResult

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(name: str, results: Sequence[CaseResult]) -> bytes:
    counts = {
        "tests": str(len(results)),
        "failures": str(sum(bool(result.mismatches) for result in results)),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name=name)
    for result in results:
        case = SubElement(suite, "testcase", classname=result.dag_id, name=result.case, time=f"{result.seconds:.3f}")
        if result.mismatches:
            failure = SubElement(case, "failure", type=result.decision, message=result.mismatches[0])
            failure.text = "\n".join(result.mismatches)
        notes = [f"run: {result.run_id}", f"bundle: {result.bundle}", f"decision: {result.decision}", *result.reasons]
        notes += [] if result.topology_checked else ["The topology was not checked: the source did not show it."]
        SubElement(case, "system-out").text = "\n".join(notes)
    indent(root)
    text = _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()
