import subprocess
import sys

FILES = {
    "numbers_used.py": "STEP = 1\n",
    "inner.py": """\
import numbers_used
from pbrms_ros.grids.kernel import kernel

@kernel
def advance(x: int) -> int:
    return x + numbers_used.STEP
""",
    "outer.py": """\
from inner import advance
from pbrms_ros.grids.kernel import compiled

@compiled
def twice(x):
    return advance(advance(x))

print(twice(0), "compiled" if twice.stats.cache_misses else "loaded")
""",
}


def test_a_kernel_is_compiled_again_only_when_what_it_uses_has_changed(tmp_path):
    def after(name, old, new):
        path = tmp_path / name
        path.write_text(path.read_text().replace(old, new))
        command = [sys.executable, "-B", "outer.py"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    assert after("outer.py", "", "") == "2 compiled"
    assert after("inner.py", "@kernel", "# A comment.\n@kernel") == "2 loaded"
    assert after("numbers_used.py", "STEP = 1", "STEP = 5") == "10 compiled"
    assert after("inner.py", "x +", "x -") == "-10 compiled"
