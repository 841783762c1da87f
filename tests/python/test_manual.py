"""The manual's Python, against closed forms."""
import re
from pathlib import Path

from pytest import approx

ROOT = Path(__file__).parents[2]


def test_the_manual_runs(tmp_path, monkeypatch):
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    robot, ball = [code for page in pages for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(robot, names)
    assert names["stepper"].getState().time == 3
    assert "<iframe" in names["replay"]._repr_html_()

    exec(ball, names)
    names["stepper"].initialize(names["graph"].realizeTopology())
    assert names["stepper"].stepTo(0.4).q[0] == approx(1 - 9.81 * 0.4**2 / 2)
