# PyInstaller's recipe for every platform. Run it through bundle.py.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

ROOT = Path(SPECPATH).parent
ICON = str(ROOT / "build" / "tileviz.png")

analysis = Analysis(
    [str(ROOT / "tileviz" / "__main__.py")],
    pathex=[str(ROOT)],
    # Commands are imported by name, and OR-Tools imports its protobuf modules from native code.
    hiddenimports=[
        *collect_submodules("tileviz"),
        *collect_submodules("ortools", lambda name: name.endswith("_pb2") or name.count(".") < 2),
    ],
    binaries=collect_dynamic_libs("ortools", search_patterns=["*.so*", "*.dylib", "*.dll"]),
    datas=collect_data_files("tileviz"),
    excludes=["torch", "transformers", "huggingface_hub", "dask", "distributed", "matplotlib", "mypy", "pytest", "tkinter"],
    module_collection_mode={"tileviz": "py"},  # numba caches only what has a source file.
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="tileviz", icon=ICON if sys.platform == "win32" else None)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="tileviz")
if sys.platform == "darwin":
    BUNDLE(folder, name="tileviz.app", icon=ICON, info_plist={"NSHighResolutionCapable": True, "LSBackgroundOnly": False})
