"""A byte-level BPE tokenizer, from tokenizer.json to GGUF fields."""

from pathlib import Path
from typing import Any

from gguf import GGUFWriter, TokenType

from scrubjay.errors import ModelError
from scrubjay_models.conversion.checkpoint import read_json

OTHER_MODELS = "Download a ready-made GGUF of it, or convert it with llama.cpp's own script."

_WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|"
_REST = r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"

# llama.cpp knows each way of splitting text into words by a name. A wrong one would load, and
# then quietly make the model worse, so anything else is refused.
_SPLITTERS: dict[tuple[str, ...], str] = {
    ("ByteLevel",): "gpt-2",
    ("Digits", "ByteLevel"): "smollm",
    (_WORDS + r"\p{N}" + _REST, "ByteLevel"): "qwen2",
    (_WORDS + r"\p{N}{1,3}" + _REST, "ByteLevel"): "llama-bpe",
}


def write_vocabulary(writer: GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    settings = read_json(folder / "tokenizer_config.json")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitter(folder, tokenizer))
    words, kinds = _words(tokenizer, size)
    writer.add_token_list(words)
    writer.add_token_types(kinds)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    for key, write in (
        ("bos_token", writer.add_bos_token_id),
        ("eos_token", writer.add_eos_token_id),
    ):
        token = settings.get(key)
        if token:
            write(words.index(token if isinstance(token, str) else token["content"]))
    writer.add_add_bos_token(bool(settings.get("add_bos_token")))
    template_file = folder / "chat_template.jinja"
    if template_file.exists():
        writer.add_chat_template(template_file.read_text(encoding="utf-8"))
    elif settings.get("chat_template"):
        writer.add_chat_template(settings["chat_template"])


def _splitter(folder: Path, tokenizer: dict[str, Any]) -> str:
    first = tokenizer.get("pre_tokenizer") or {"type": "none"}
    steps = first.get("pretokenizers", [first])
    recipe = tuple(step.get("pattern", {}).get("Regex", step["type"]) for step in steps)
    if tokenizer["model"].get("type", "BPE") != "BPE" or recipe not in _SPLITTERS:
        raise ModelError(f"Scrubjay cannot convert the tokenizer in {folder}. {OTHER_MODELS}")
    return _SPLITTERS[recipe]


def _words(tokenizer: dict[str, Any], size: int) -> tuple[list[str], list[TokenType]]:
    """One for each row of the embedding, which may be padded beyond the vocabulary."""
    words = [f"[PAD{number}]" for number in range(size)]
    kinds = [TokenType.UNUSED] * size
    for word, number in tokenizer["model"]["vocab"].items():
        words[number], kinds[number] = word, TokenType.NORMAL
    for added in tokenizer.get("added_tokens", []):
        word = added["content"]
        control = added["special"] or (word.startswith("<|") and word.endswith("|>"))
        words[added["id"]] = word
        kinds[added["id"]] = TokenType.CONTROL if control else TokenType.USER_DEFINED
    return words, kinds
