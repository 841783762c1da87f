"""Has CMake build the extension module. CMAKE_ARGS gives it further options."""
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class BuildByCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        folder = ROOT / "build-wheel"
        options = ["-DCAROM_BUILD_PYTHON=ON", f"-DPython3_EXECUTABLE={sys.executable}", "-DCMAKE_BUILD_TYPE=Release"]
        options += [f"-D{part}=OFF" for part in ("BUILD_TESTING", "CAROM_BUILD_PROGRAM", "CAROM_BUILD_EXAMPLES", "CAROM_INSTALL")]
        if shutil.which("ninja"):
            options.append("-GNinja")
        if shutil.which("ccache"):
            options.append("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, *options, *shlex.split(os.environ.get("CMAKE_ARGS", ""))], check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(min(os.cpu_count() or 1, 8)))
        subprocess.run(["cmake", "--build", folder, "--target", "carom_python", "--parallel", jobs],
                       check=True, env={**os.environ, "CCACHE_BASEDIR": str(ROOT)})
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "python" / "carom" / target.name, target)


setup(version=re.findall(r"project\(Carom VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("carom._core", [])], cmdclass={"build_ext": BuildByCMake},
      options={"build": {"build_base": "build-wheel/setuptools"}})
