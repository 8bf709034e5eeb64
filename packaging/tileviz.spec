# PyInstaller's recipe for every platform. Run it through bundle.py.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

ROOT = Path(SPECPATH).parent
ICON = str(ROOT / "build" / "tileviz.png")
UNUSED = ["torch", "transformers", "dask", "distributed", "mypy", "pytest", "tkinter"]


def is_loaded_by_ortools(module):
    """OR-Tools imports its protobuf modules and its top packages from native code."""
    return module.endswith("_pb2") or module.count(".") < 2


def serves_downloads(module):
    """Hugging Face's client imports its parts by name. Its commands and its inference are left out."""
    return not any(part in ("cli", "inference") for part in module.split("."))


analysis = Analysis(
    [str(ROOT / "tileviz" / "__main__.py")],
    pathex=[str(ROOT)],
    hiddenimports=[
        *collect_submodules("tileviz"),  # Commands are imported by name.
        *collect_submodules("imagecodecs"),  # So are its codecs.
        *collect_submodules("huggingface_hub", serves_downloads),
        *collect_submodules("ortools", is_loaded_by_ortools),
    ],
    binaries=collect_dynamic_libs("ortools", search_patterns=["*.so*", "*.dylib", "*.dll"]),
    datas=[
        *collect_data_files("tileviz"),
        *collect_data_files("skimage", includes=["data/coins.png"]),  # The sample `coins`.
        # Only an installer maps these folders into the package. Each goes whole, with its __init__.py.
        (str(ROOT / "docs"), "tileviz/manual"),
        (str(ROOT / "resources"), "tileviz/resources"),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    excludes=UNUSED,
    module_collection_mode={"tileviz": "py"},  # numba caches only what has a source file.
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="tileviz",
    icon=ICON if sys.platform == "win32" else None,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="tileviz")
if sys.platform == "darwin":
    info = {"NSHighResolutionCapable": True, "LSBackgroundOnly": False}
    BUNDLE(folder, name="tileviz.app", icon=ICON, info_plist=info)
