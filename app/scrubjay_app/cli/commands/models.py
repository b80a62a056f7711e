"""`scrubjay models`: list, download, convert, quantize, add and remove models."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from scrubjay.errors import ModelError
from scrubjay_app.cli.commands import model_tuning as tuning
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text
from scrubjay_app.cli.progress_line import progress_line
from scrubjay_models import installing, llama_setup
from scrubjay_models.catalog import RECOMMENDED
from scrubjay_models.listing import Listed, list_models
from scrubjay_models.progress import size_text
from scrubjay_models.runtime.support import LLAMA_REMEDY, QUANTIZATIONS, llama_installed
from scrubjay_models.store import ModelStore

_Handler = Callable[[ModelStore, argparse.Namespace], None]


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _quantization(text: str) -> str:
    return next((kind for kind in QUANTIZATIONS if kind.lower() == text.lower()), text)


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)
    parser.set_defaults(handler=_list)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")

    def action(name: str, handler: _Handler, summary: str) -> argparse.ArgumentParser:
        child = actions.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        child.set_defaults(handler=handler)
        # Without a default of its own, so that `models --json list` works too.
        child.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON lines"
        )
        return child

    action("list", _list, "show what is installed and what can be downloaded (the default)")
    download = action("download", _download, "fetch a model from huggingface.co")
    download.add_argument(
        "source",
        nargs="?",
        default=RECOMMENDED.name,
        help="a catalog name, OWNER/REPOSITORY or OWNER/REPOSITORY/FILE.gguf (default %(default)s)",
    )
    download.add_argument(
        "--llama",
        action=argparse.BooleanOptionalAction,
        help="if llama.cpp is missing: install it too without asking, or only download",
    )
    add = action("add", _add, "copy in a file that you already have")
    add.add_argument("file", type=_path, help="a .gguf file")
    convert = action("convert", _convert, "install a model from a folder of safetensors")
    convert.add_argument("folder", type=_path)
    quantize = action("quantize", _quantize, "make a smaller copy of a model")
    quantize.add_argument("model", help="a name or a .gguf file")
    for child in (download, add, convert, quantize):
        child.add_argument("--name", type=str.lower, help="what to call the new model")
    for child in (download, convert, quantize):
        child.add_argument(
            "--quantization",
            type=_quantization,
            choices=QUANTIZATIONS,
            default=None if child is download else "Q4_K_M",
            help="default: the catalog's choice, else Q4_K_M",
        )
    tuning.configure_export(action("export", tuning.export, "write recordings as trajectories"))
    tuning.configure_tune(action("tune", tuning.tune, "fine-tune a chat model on trajectories"))
    action("remove", _remove, "delete a model or an unfinished download").add_argument("name")
    use = action("use", _use, "choose the assistant's model")
    use.add_argument("name", type=str.lower, help="a name, auto (the best installed) or none")
    verify = action("verify", _verify, "check models against their checksums")
    verify.add_argument(
        "models", nargs="*", metavar="model", help="default: all that are installed"
    )


def run(arguments: argparse.Namespace) -> int:
    arguments.handler(ModelStore(), arguments)
    return 0


def _fields(row: Listed) -> dict[str, object]:
    return {
        "name": row.name,
        "state": row.state,
        "default": row.default,
        "size": row.size,
        "path": row.path and str(row.path),
        "purpose": row.header and row.header.purpose,
        "parameters": row.header and row.header.parameters,
        "quantization": row.header and row.header.quantization,
        "summary": row.summary,
    }


def _list(store: ModelStore, arguments: argparse.Namespace) -> None:
    rows = list_models(store)
    if arguments.json:
        for row in rows:
            print_json(_fields(row))
        return
    width = max(len(row.name) for row in rows)
    for row in rows:
        size = size_text(row.size) if row.size else ""
        mark = "*" if row.default else " "
        print_text(f"{mark} {row.name:<{width}}  {row.state:<10} {size:>7}  {row.summary}")
    print_text(f"\nModels are kept in {store.folder}.")
    if not llama_installed():
        print_text(f"Chat models need llama.cpp, which is not installed. {LLAMA_REMEDY}")
    elif any(row.default for row in rows):
        print_text("The assistant uses the one marked *. `scrubjay models use NAME` changes that.")
    else:
        print_text("The assistant has no chat model. `scrubjay models download NAME` gets one.")


def _report(arguments: argparse.Namespace, text: str, **fields: object) -> None:
    if arguments.json:
        print_json(fields)
    else:
        print_text(text)


def _report_installed(store: ModelStore, arguments: argparse.Namespace, name: str) -> None:
    row = next(row for row in list_models(store) if row.name == name)
    text = f"Installed {name} ({size_text(row.size)}) as {row.path}."
    if not llama_installed() and row.header and row.header.purpose != "operations":
        text += f"\nIt runs on llama.cpp, which is not installed. {LLAMA_REMEDY}"
    elif row.default:
        text += " The assistant now uses it."
    _report(arguments, text, **_fields(row))


def _agree_to_llama(store: ModelStore, arguments: argparse.Namespace) -> None:
    """Say what the first chat model takes. Returns only if that is to be had, and wanted."""
    needs = llama_setup.needs_of(store, arguments.source)
    print(f"To run {arguments.source}, Scrubjay needs:", *needs, sep="\n  ", file=sys.stderr)
    only_file = "`--no-llama` fetches just the model, for use elsewhere."
    if not all(need.met for need in needs):
        raise ModelError(f"Something is missing, so nothing was downloaded. {only_file}")
    if arguments.llama:
        return
    if sys.stdin and sys.stdin.isatty():
        print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise ModelError(f"Nothing was downloaded. Add `--llama` to agree to all that. {only_file}")


def _download(store: ModelStore, arguments: argparse.Namespace) -> None:
    adds_llama = arguments.llama is not False and not llama_installed()
    if adds_llama:
        installing.split_source(arguments.source)  # A mistyped name is not worth ten minutes.
        _agree_to_llama(store, arguments)
    with progress_line() as monitor:
        if adds_llama:
            llama_setup.install_llama(monitor)
        model = installing.download_model(
            store, arguments.source, arguments.name, arguments.quantization, monitor
        )
    _report_installed(store, arguments, model.name)


def _add(store: ModelStore, arguments: argparse.Namespace) -> None:
    with progress_line() as monitor:
        model = installing.add_model(store, arguments.file, arguments.name, monitor)
    _report_installed(store, arguments, model.name)


def _convert(store: ModelStore, arguments: argparse.Namespace) -> None:
    with progress_line() as monitor:
        model = installing.convert_model(
            store, arguments.folder, arguments.name, arguments.quantization, monitor
        )
    _report_installed(store, arguments, model.name)


def _quantize(store: ModelStore, arguments: argparse.Namespace) -> None:
    with progress_line() as monitor:
        model = installing.quantize_model(
            store, arguments.model, arguments.name, arguments.quantization, monitor
        )
    _report_installed(store, arguments, model.name)


def _remove(store: ModelStore, arguments: argparse.Namespace) -> None:
    store.remove(arguments.name)
    _report(arguments, f"Removed {arguments.name}.", removed=arguments.name)


def _use(store: ModelStore, arguments: argparse.Namespace) -> None:
    store.choose(None if arguments.name == "auto" else arguments.name)
    model = store.default_chat_model()
    name = model.name if model else None
    _report(arguments, f"The assistant uses {name or 'no chat model'}.", default=name)


def _verify(store: ModelStore, arguments: argparse.Namespace) -> None:
    names = arguments.models or [model.name for model in store.models()]
    if not names and not arguments.json:
        print_text("No models are installed.")
    problems = []
    for name in names:
        try:
            with progress_line() as monitor:
                compared = store.verify(name, monitor)
        except ModelError as error:
            problems.append(str(error))
            continue
        text = "matches its checksum" if compared else "is complete, but has no checksum to match"
        _report(arguments, f"{name} {text}.", name=name, checksum_matched=compared)
    if problems:
        raise ModelError("\n".join(problems))
