"""What the trace's page draws. Node.js runs its script, with a stand-in for the browser."""

import collections
import json
import re
import shutil
import subprocess

import pytest

BROWSER = """
const written = [], elements = {trace: {textContent: TRACE}};
const pen = {scale() {}, fillRect() {}, fillText: text => written.push(text)};
const newElement = () => ({
    style: {}, clientWidth: 1000, appendChild: child => child, addEventListener() {}, getContext: () => pen});
const find = name => elements[name] ??= newElement();
const document = {getElementById: find, querySelector: find, createElement: newElement};
const devicePixelRatio = 2, addEventListener = () => {}, getComputedStyle = () => ({});
process.on("exit", () => console.log(JSON.stringify(
    {written, height: elements.canvas.height, help: elements.detail.textContent})));
"""
TALLEST_CANVAS = 32767  # Firefox's


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("queues", [3, 3000])
def test_the_busiest_tracks_are_drawn(lanework, build_dir, tmp_path, queues):
    subject = build_dir / "tests/tools/trace/trace_subject"
    settings = {"REPEATS": queues, "LANEWORK_QUICK_CODE": "off"}  # so that the compiler gets no track of its own
    lanework("trace", "--html", tmp_path / "page.html", subject, "many_queues", env=settings)
    trace, script = re.findall(r"<script.*?>(.*?)</script>", (tmp_path / "page.html").read_text(), re.DOTALL)
    program = BROWSER.replace("TRACE", json.dumps(trace)) + script
    drawn = json.loads(subprocess.check_output(["node", "-"], input=program, text=True, timeout=60))

    events = json.loads(trace)["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    busy = collections.Counter()
    for event in events:
        if event["ph"] == "X":
            busy[names.get(event["tid"], f"thread {event['tid']}")] += event["dur"]
    assert len(busy) == queues + 1

    labels = {text.removeprefix("trace_subject: ") for text in drawn["written"] if text.startswith("trace_subject: ")}
    assert sorted(busy[label] for label in labels) == sorted(busy.values())[-200:]
    assert 0 < drawn["height"] <= TALLEST_CANVAS
    assert (f"the busiest of {len(busy)} threads and queues" in drawn["help"]) == (len(busy) > 200)
