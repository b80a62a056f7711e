"""The training loop. It needs the `finetune` extra."""

import json
import random
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from scrubjay.errors import ModelError
from scrubjay.language_model import Message
from scrubjay.monitor import Monitor
from scrubjay_models.chat_format import ChatFormat
from scrubjay_models.conversion.checkpoint import read_json
from scrubjay_models.finetuning.examples import TuningExample, examples_of
from scrubjay_models.finetuning.plan import Outcome, Plan
from scrubjay_models.runtime.support import gpu_allowed, thread_count
from scrubjay_models.training.precision import product_type

# Its annotations are too partial to check against.
_hf: Any = transformers

_MAX_HELD_OUT = 16
_WARM_UP = 0.05
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def fine_tune(
    base: Path,
    conversations: Sequence[Sequence[Message]],
    destination: Path,
    plan: Plan,
    monitor: Monitor,
) -> Outcome:
    """Write the tuned model to `destination`, as a Hugging Face folder."""
    _hf.logging.set_verbosity_error()
    _hf.logging.disable_progress_bar()
    torch.set_num_threads(thread_count())
    torch.manual_seed(plan.seed)
    examples = _tokenize(base, conversations, plan)
    held_out = examples[: min(len(examples) // 10 + 1, _MAX_HELD_OUT)]
    try:
        learner = _Learner(base)
        before = learner.loss_on(held_out)
        steps, tokens, seconds = _train(learner, examples[len(held_out) :], plan, monitor)
        after = learner.loss_on(held_out)
    except torch.OutOfMemoryError:
        raise ModelError(
            "The GPU's memory is too small for this. Lower --max-tokens, choose a smaller base, "
            "or set SCRUBJAY_GPU=0."
        ) from None
    _save(learner.model, base, destination)
    return Outcome(steps, tokens, seconds, before, after, learner.device.type)


def chat_format_of(base: Path) -> ChatFormat:
    tokenizer = _hf.PreTrainedTokenizerFast.from_pretrained(base, split_special_tokens=True)
    added = tokenizer.added_tokens_decoder.items()
    needs_bos = read_json(base / "tokenizer_config.json").get("add_bos_token")
    return ChatFormat(
        template=tokenizer.chat_template,
        controls={token.content: number for number, token in added if token.special},
        encode=lambda text: tokenizer.encode(
            text.encode(errors="backslashreplace").decode(), add_special_tokens=False
        ),
        bos=tokenizer.bos_token or "",
        eos=tokenizer.eos_token or "",
        first_token=tokenizer.bos_token_id if needs_bos else None,
    )


def _tokenize(
    base: Path, conversations: Sequence[Sequence[Message]], plan: Plan
) -> list[TuningExample]:
    chat = chat_format_of(base)
    if chat.eos not in chat.controls:
        raise ModelError(f"{base} has no token that ends a reply. Start from a chat model.")
    examples = [
        example
        for messages in conversations
        for example in examples_of(messages, chat, chat.controls[chat.eos], plan.max_tokens)
    ]
    if len(examples) < 2:
        raise ModelError(
            f"Fewer than two trajectories fit in {plan.max_tokens} tokens. "
            "Export more of them, or raise --max-tokens."
        )
    random.Random(plan.seed).shuffle(examples)
    return examples


def _device() -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return accelerator if accelerator and gpu_allowed() else torch.device("cpu")


class _Learner:
    def __init__(self, base: Path) -> None:
        self.device = _device()
        self._bfloat16 = product_type(self.device) is torch.bfloat16
        self.model = _hf.AutoModelForCausalLM.from_pretrained(
            base, dtype=torch.float32, use_safetensors=True
        ).to(self.device)
        # Trajectories use few of the words, and the others should keep their meaning.
        self.model.get_input_embeddings().requires_grad_(False)
        self.weights = [each for each in self.model.parameters() if each.requires_grad]

    def loss(self, example: TuningExample) -> torch.Tensor:
        """Summed over the taught tokens, which are the only ones that logits are computed for."""
        tokens = torch.tensor(example.tokens, device=self.device)
        taught = torch.tensor(example.taught, device=self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
            logits = self.model(tokens[None], logits_to_keep=taught - 1, use_cache=False).logits
        return torch.nn.functional.cross_entropy(logits[0].float(), tokens[taught], reduction="sum")

    def loss_on(self, examples: Sequence[TuningExample]) -> float:
        with torch.no_grad():
            total = sum(self.loss(example).item() for example in examples)
        return total / sum(len(example.taught) for example in examples)


def _batches(examples: list[TuningExample], plan: Plan) -> Iterator[list[TuningExample]]:
    chance = random.Random(plan.seed)
    batch: list[TuningExample] = []
    for _ in range(plan.epochs):
        for example in chance.sample(examples, len(examples)):
            batch.append(example)
            if sum(len(each.tokens) for each in batch) >= plan.batch_tokens:
                yield batch
                batch = []
    if batch:
        yield batch


def _train(
    learner: _Learner, examples: list[TuningExample], plan: Plan, monitor: Monitor
) -> tuple[int, int, float]:
    optimizer = torch.optim.AdamW(learner.weights, betas=(0.9, 0.95), weight_decay=0, fused=True)
    all_tokens = plan.epochs * sum(len(example.tokens) for example in examples)
    started, steps, tokens = time.monotonic(), 0, 0
    for batch in _batches(examples, plan):
        # The schedule follows whichever runs out first, the data or the time.
        share = max(tokens / all_tokens, (time.monotonic() - started) / 60 / plan.minutes)
        if share >= 1 and steps:
            break
        monitor.report(int(share * 1000), 1000, "Training")
        rise = min(1.0, 0.1 + share / _WARM_UP)
        optimizer.param_groups[0]["lr"] = plan.learning_rate * rise * max(1 - share, 0.0)
        _step(learner, optimizer, batch)
        steps, tokens = steps + 1, tokens + sum(len(example.tokens) for example in batch)
    return steps, tokens, time.monotonic() - started


def _step(learner: _Learner, optimizer: torch.optim.Optimizer, batch: list[TuningExample]) -> None:
    taught = sum(len(example.taught) for example in batch)
    for example in batch:
        torch.autograd.backward(learner.loss(example) / taught)
    if not torch.nn.utils.clip_grad_norm_(learner.weights, 1.0).isfinite():
        raise ModelError("Training has diverged. Lower --learning-rate.")
    optimizer.step()
    optimizer.zero_grad()


def _save(model: Any, base: Path, destination: Path) -> None:
    # A short run's changes are small enough for bfloat16 to round many of them away.
    model.to("cpu", torch.float16).save_pretrained(destination)
    for name in _TOKENIZER_FILES:
        if (base / name).exists():
            shutil.copyfile(base / name, destination / name)
    config = read_json(destination / "config.json") | {"scrubjay_purpose": "trajectories"}
    (destination / "config.json").write_text(json.dumps(config, indent=2), encoding="utf-8")
