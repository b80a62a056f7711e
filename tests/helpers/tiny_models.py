"""Real model files of a few hundred kilobytes, with random weights, and a hub to serve them."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from scrubjay_models.conversion.weights import convert

TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_WIDTH, _HIDDEN, _HEADS, _KEY_HEADS, _LAYERS = 64, 96, 4, 2, 2


def _tokenizer():
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    words = [*map(chr, visible), *(chr(256 + n) for n in range(256 - len(visible))), "in"]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "added_tokens": [
            {"id": len(words) + n, "content": word, "special": True, **flags}
            for n, word in enumerate(("<|im_start|>", "<|im_end|>"))
        ],
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": {w: n for n, w in enumerate(words)}, "merges": ["i n"]},
    }


def _shapes(model_type, vocabulary):
    keys = _WIDTH // _HEADS * _KEY_HEADS
    layer = {
        "input_layernorm.weight": (_WIDTH,),
        "post_attention_layernorm.weight": (_WIDTH,),
        "self_attn.o_proj.weight": (_WIDTH, _WIDTH),
        "mlp.gate_proj.weight": (_HIDDEN, _WIDTH),
        "mlp.up_proj.weight": (_HIDDEN, _WIDTH),
        "mlp.down_proj.weight": (_WIDTH, _HIDDEN),
    }
    for name, rows in (("q", _WIDTH), ("k", keys), ("v", keys)):
        layer[f"self_attn.{name}_proj.weight"] = (rows, _WIDTH)
        if model_type == "qwen2":
            layer[f"self_attn.{name}_proj.bias"] = (rows,)
    return {
        "model.embed_tokens.weight": (vocabulary, _WIDTH),
        "model.norm.weight": (_WIDTH,),
        "lm_head.weight": (vocabulary, _WIDTH),
        **{f"model.layers.{n}.{k}": shape for n in range(_LAYERS) for k, shape in layer.items()},
    }


def write_checkpoint(folder, model_type="llama", kind="BF16", **config):
    folder.mkdir(parents=True, exist_ok=True)
    config = {
        "model_type": model_type,
        "vocab_size": 288,
        "hidden_size": _WIDTH,
        "intermediate_size": _HIDDEN,
        "num_attention_heads": _HEADS,
        "num_key_value_heads": _KEY_HEADS,
        "num_hidden_layers": _LAYERS,
        "max_position_embeddings": 256,
        "rms_norm_eps": 1e-5,
        "rope_theta": 500.0,
        "tie_word_embeddings": False,
        **config,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer()))
    settings = {"bos_token": "<|im_start|>", "eos_token": "<|im_end|>", "chat_template": TEMPLATE}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    random, table, data = np.random.default_rng(0), {}, b""
    for name, shape in _shapes(model_type, config["vocab_size"]).items():
        values = random.normal("norm" in name, 0.2, shape).astype("<f4")
        raw = ((values.view("<u4") >> 16).astype("<u2") if kind == "BF16" else values).tobytes()
        offsets = [len(data), len(data) + len(raw)]
        table[name], data = {"dtype": kind, "shape": shape, "data_offsets": offsets}, data + raw
    header = json.dumps(table).encode()
    header += b" " * (-len(header) % 8)
    (folder / "model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + data)
    return folder


def write_gguf(path, **config):
    path.parent.mkdir(parents=True, exist_ok=True)
    convert(write_checkpoint(path.parent / f".{path.stem}-source", **config), path, path.stem)
    return path


class Hub(ThreadingHTTPServer):
    """Serves `files`, keyed by OWNER/REPOSITORY/FILE, as the real hub does."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _HubHandler)
        self.files = {}
        self.checksums = {}
        """Announced in place of the true ones."""
        self.refused = set()
        self.starts = []
        """The byte at which each GET began."""
        self.break_after = None
        self.honours_ranges = True
        self.pause = None
        """An event that the second half of each file waits for."""

    def handle_error(self, request, client_address):
        pass  # Clients hang up on purpose.


class _HubHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        name = self.path[1:].replace("/resolve/main", "")
        data = self.server.files.get(name)
        if data is None:
            self.send_error(403 if name in self.server.refused else 404)
            return b""
        asked = self.headers.get("Range") if self.server.honours_ranges else None
        start = int(asked.removeprefix("bytes=").rstrip("-")) if asked else 0
        small = hashlib.sha1(b"blob %d\0" % len(data) + data)
        checksum = (small if name.endswith(".json") else hashlib.sha256(data)).hexdigest()
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.send_header("ETag", f'"{self.server.checksums.get(name, checksum)}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        if self.command == "GET":
            self.server.starts.append(start)
        return data[start:]

    def do_GET(self):
        data = self.do_HEAD()[: self.server.break_after]
        self.wfile.write(data[: len(data) // 2])
        if self.server.pause:
            self.server.pause.wait(60)
        self.wfile.write(data[len(data) // 2 :])


@pytest.fixture
def hub(monkeypatch):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()
