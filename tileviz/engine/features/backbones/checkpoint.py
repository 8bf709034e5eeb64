"""A DINOv2 model as it is published: a folder with `config.json` and its weights in safetensors."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

_MODEL_TYPES = ("dinov2", "dinov2_with_registers")


@dataclass(frozen=True)
class Config:
    """The fields of `config.json` that shape the network, with the defaults that transformers gives them."""

    model_type: str = "unknown"
    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    hidden_act: str = "gelu"
    layer_norm_eps: float = 1e-6
    qkv_bias: bool = True
    use_swiglu_ffn: bool = False

    @property
    def has_registers(self) -> bool:
        return self.model_type == "dinov2_with_registers"


def read_config(folder: Path) -> Config:
    path = folder / "config.json"
    if not path.is_file():
        raise ValueError("its folder has no config.json")
    try:
        stated = json.loads(path.read_bytes())
        config = Config(
            **{field.name: stated[field.name] for field in fields(Config) if field.name in stated}
        )
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError("its config.json is damaged") from error
    if config.model_type not in _MODEL_TYPES:
        raise ValueError(f"its type is {config.model_type}, not DINOv2. Export other networks to ONNX")
    if config.hidden_act != "gelu" and not config.use_swiglu_ffn:
        raise ValueError(f"it uses the activation {config.hidden_act}, where DINOv2 has gelu")
    return config


def weight_files(folder: Path) -> list[Path]:
    """Return the files of weights. A large model may be saved in several."""
    return sorted(path for path in folder.glob("*.safetensors") if not path.name.startswith("."))


class Checkpoint:
    """A model's `config`, and its weights by name. Each is read when it is asked for, as float32."""

    def __init__(self, folder: Path) -> None:
        import ml_dtypes  # noqa: F401  It teaches NumPy the type bfloat16, which some models are saved in.
        from safetensors import safe_open

        self.config = read_config(folder)
        self._places: dict[str, tuple[Any, str]] = {}
        for path in weight_files(folder):
            file = safe_open(path, framework="numpy")
            for stored_name in file.keys():  # noqa: SIM118  The file is no mapping.
                # A model that was saved with a head has the backbone's weights under this prefix.
                name = stored_name.removeprefix(f"{self.config.model_type}.")
                self._places[name] = (file, stored_name)
        if not self._places:
            raise ValueError("its folder has no weights in model.safetensors")

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._places:
            raise ValueError(f"its weights lack {name}")
        file, stored_name = self._places[name]
        return file.get_tensor(stored_name).astype(np.float32, copy=False)
