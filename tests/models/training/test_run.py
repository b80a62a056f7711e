import signal
import subprocess
import sys

import numpy as np
import pytest

from scrubjay_models.bundled import vocabulary
from scrubjay_models.bundled.numpy_backend import NumpyBackend
from scrubjay_models.bundled.weights import Dimensions, Weights
from scrubjay_models.training.__main__ import main
from scrubjay_models.training.corpus import GENERATED
from scrubjay_models.training.evaluation import generated
from scrubjay_models.training.examples import make_example

torch = pytest.importorskip("torch")

from scrubjay_models.training import network  # noqa: E402
from scrubjay_models.training.mixture import lay_out  # noqa: E402
from scrubjay_models.training.network import Network, deepened, starting_weights  # noqa: E402
from scrubjay_models.training.run import Schedule  # noqa: E402
from scrubjay_models.training.trainer import Trainer  # noqa: E402

TINY = Dimensions(layers=2, width=64, hidden=32)
CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture
def options(tmp_path):
    starting_weights(0, TINY).write(tmp_path / "start.gguf")
    paths = ["--folder", str(tmp_path / "run"), "--start-from", str(tmp_path / "start.gguf")]
    return [*paths, "--batch", "300", "--questions", "5", "--no-harvest"]


def test_numpy_agrees_with_pytorch_and_added_layers_change_nothing(monkeypatch):
    monkeypatch.setattr(network, "product_type", lambda device: torch.float32)
    trainer = Trainer(Weights.untrained(shape=TINY), GENERATED, CPU)
    for _ in range(3):
        trainer.step(300, rate=30)
    examples = list(filter(None, (make_example(each) for _, each in generated(12))))
    batch = lay_out([examples[:5], examples[5:]], CPU)
    expected = trainer.network(batch)[0].detach().numpy()

    backend, rows = NumpyBackend(trainer.weights()), []
    prompts = [each.positions[: len(each.positions) - len(each.reply) + 1] for each in examples]
    firsts = backend.start([np.array(prompt) for prompt in prompts])
    for i, example in enumerate(examples):
        rows.append(firsts[i])
        for position in example.positions[len(prompts[i]) :]:
            rows.append(backend.advance([i], np.array([position]))[0])
    np.testing.assert_allclose(rows, expected, atol=1e-3)

    deeper = Network(deepened(trainer.weights(), 5))
    np.testing.assert_allclose(deeper(batch)[0].detach().numpy(), expected, atol=1e-3)


def test_it_learns_and_a_checkpoint_outlives_a_change_of_data(tmp_path):
    families = [each for each in GENERATED if each.label == "grow append"]
    trainer = Trainer(starting_weights(0, TINY), families, CPU)
    trainer.step(200, rate=1)
    first_loss = trainer.loss
    for _ in range(60):
        trainer.step(200, rate=2)
    assert trainer.loss < first_loss / 2
    assert not trainer.weights().tensors["token_embd.weight"][vocabulary.NOTHING].any()

    trainer.save(tmp_path / "checkpoint.pt")
    resumed = Trainer.load(tmp_path / "checkpoint.pt", GENERATED, CPU)
    assert resumed.weights().identity == trainer.weights().identity
    resumed.step(200, rate=1)
    assert resumed.positions > trainer.positions


def test_the_rate_holds_and_then_falls(tmp_path):
    schedule = Schedule(tmp_path, positions=100, batch=1, decay=0.5)
    assert [schedule.rate(n) for n in (0, 50, 75, 100)] == [1, 1, 0.5, 0.01]


def test_one_command_trains_exports_scores_and_carries_on(options, tmp_path, capsys):
    assert main([*options, "--millions", "0.001"]) == 0
    assert "Generated operations" in capsys.readouterr().out
    first = Weights.read(tmp_path / "run/operations.gguf").trained_positions
    assert main([*options, "--millions", "0.002", "--layers", "3"]) == 0
    assert f"from position {first:,}" in capsys.readouterr().out
    second = Weights.read(tmp_path / "run/operations.gguf")
    assert second.trained_positions >= 2000
    assert second.shape.layers == 3
    assert main([*options, "--layers", "2"]) == 1
    assert "can only be added" in capsys.readouterr().err


@pytest.mark.parametrize("content", [b"", b"not a checkpoint", b"PK\x03\x04 cut short"])
def test_a_damaged_checkpoint_is_explained_and_kept(options, tmp_path, capsys, content):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/checkpoint.pt").write_bytes(content)
    assert main(options) == 1
    assert "--start-from" in capsys.readouterr().err
    assert (tmp_path / "run/checkpoint.pt").read_bytes() == content


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupted_run_is_saved(options, tmp_path):
    command = [sys.executable, "-m", "scrubjay_models.training", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline().startswith("Training on")
        child.send_signal(signal.SIGINT)
        assert "Stopped and saved" in child.stdout.read()
    assert child.returncode == 130
    assert Trainer.load(tmp_path / "run/checkpoint.pt", GENERATED, CPU).positions > 0


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_workers_share_the_work_under_torchrun(options, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    meeting = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    meeting += ["--local-addr", "127.0.0.1"]
    training = ["-m", "scrubjay_models.training", *options, "--millions", "0.003"]
    done = subprocess.run([*torchrun, *meeting, *training], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Wrote") == 1
    trainer = Trainer.load(tmp_path / "run/checkpoint.pt", GENERATED, CPU)
    assert trainer.positions / trainer.steps > 450
