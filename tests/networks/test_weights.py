import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import aerotrack
from aerotrack.core.errors import ModelError
from aerotrack.networks.weights import download, store
from aerotrack.networks.weights.catalogue import NANOTRACK, Model, ModelFile, model_named

CONTENT = {"a.onnx": b"first" * 100_000, "b.onnx": b"second" * 1000}


pytestmark = pytest.mark.usefixtures("own_models")


@pytest.fixture
def served():
    """A model on a loopback server, the requests so far, and a place to name how its last file is spoilt."""
    requests, fault = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            body = CONTENT[self.path[1:]]
            kind = fault[0] if fault and self.path == "/b.onnx" else None
            self.send_response(404 if kind == "missing" else 200)
            if kind != "long":
                self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write({"cut": body[:-9], "corrupt": body[::-1], "long": body * 2}.get(kind, body))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        files = tuple(ModelFile(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in CONTENT.items())
        yield Model("toy", (), f"http://127.0.0.1:{server.server_port}", files), requests, fault
        server.shutdown()


def test_pull_fetches_only_what_is_missing_or_damaged(served):
    model, requests, _ = served
    folder = download.pull(model)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == CONTENT
    download.pull(model)
    (folder / "b.onnx").write_bytes(b"spoilt")
    download.pull(model)
    assert requests == ["/a.onnx", "/b.onnx", "/b.onnx"]
    assert store.verified_folder(model) == folder


@pytest.mark.parametrize(
    ("kind", "cause"), [("cut", "cut short"), ("corrupt", "SHA-256"), ("long", "bytes"), ("missing", "Not Found")]
)
def test_a_bad_reply_is_named_and_leaves_nothing(served, kind, cause):
    model, _, fault = served
    fault.append(kind)
    with pytest.raises(ModelError, match=f"b.onnx.*{cause}"):
        download.pull(model)
    assert list(store.cache_folder(model).iterdir()) == []


def test_the_catalogue_says_where_each_model_is():
    assert model_named("opencv-nano").address == NANOTRACK.address.replace("nanotrackv3", "nanotrackv2")
    assert store.remedy(model_named("opencv-nano")) == "Run: aerotrack models pull nanotrack-v2"
    in_folders = dict.fromkeys(["siamrpn", "siamrpn++", "siamrpn++-mobile"], "model.pth")
    for name, file in (in_folders | {"dasiamrpn-otb": "SiamRPNOTB.model"}).items():
        assert store.remedy(model_named(name)).startswith(f"Download {file} from https://drive.google.com/open?id=")


def test_without_weights_auto_falls_back_and_says_how_to_do_better(command, video):
    with pytest.raises(ModelError, match=r"nanotrack_head.onnx.*aerotrack models pull nanotrack-v3"):
        aerotrack.create("nanotrack-lt")
    assert aerotrack.create().name == "dartcf-lt"
    said = command("track", video, "--box", "9,9,30,30").stderr
    assert "auto chose dartcf-lt" in said
    assert "lightfc-lt, run: aerotrack models pull\n" in said
    assert "not installed" in command("models", "list").stdout


def test_added_weights_are_chosen_and_named_in_the_run(command, shared, clip_set, tmp_path):
    assert command("models", "add", "nanotrack", shared / "models/nanotrack-v3/nanotrack_head.onnx").returncode == 0
    assert "installed in" in command("models", "list").stdout
    done = command("bench", clip_set, "--sequences", "clip0", "--tracker", "auto", "-o", "run")
    assert "auto chose nanotrack-lt" in done.stderr
    assert (tmp_path / "run/clips/nanotrack-lt/clip0.txt").exists()
    assert "auto" not in (tmp_path / "run/run.json").read_text()


@pytest.mark.parametrize(
    ("spoil", "cause"), [(lambda data: data[:1000], "cut short"), (lambda data: data[::-1], "another version")]
)
def test_damaged_weights_are_refused_at_creation_and_by_add(shared, tmp_path, monkeypatch, command, spoil, cause):
    folder = shutil.copytree(shared / "models/nanotrack-v3", tmp_path / "nanotrack-v3", copy_function=shutil.copyfile)
    (folder / "nanotrack_head.onnx").write_bytes(spoil((folder / "nanotrack_head.onnx").read_bytes()))
    assert cause in command("models", "add", "nanotrack-v3", folder).stderr
    assert aerotrack.create().name == "dartcf-lt"
    monkeypatch.setenv("AEROTRACK_MODELS", str(tmp_path))
    with pytest.raises(ModelError, match=f"nanotrack_head.onnx.*{cause}.*models pull"):
        aerotrack.create()
