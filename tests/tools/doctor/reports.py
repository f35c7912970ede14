"""Reads what the doctor printed with --json, on either system."""

import json


def read_report(result):
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == bool(report["causes"])
    return report
