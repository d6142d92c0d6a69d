import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from diarisk.cli import app
from diarisk.data.public import download, sources
from diarisk.errors import InputError

BODY = (b"HEADER RECORD" + bytes(range(256)) * 40)[:8000]
PAGE = b"<html>Page not found</html>".ljust(80)


class Publisher(BaseHTTPRequestHandler):
    """Follows the server's `script`, one act a request, and then behaves."""

    def do_GET(self):
        server = self.server
        act = server.script.pop(0) if server.script else "serve"
        server.requests.append((self.path, self.headers["Range"]))
        if isinstance(act, int):
            self.send_error(act)
            return
        body, start = PAGE if act == "page" else server.body, 0
        if self.headers["Range"] and self.headers["If-Range"] == server.version and act != "whole":
            start = 80 if act == "wrong part" else int(self.headers["Range"][6:-1])
        self.send_response(206 if start else 200)
        self.send_header("ETag", server.version)
        self.send_header("Content-Length", len(body) - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.end_headers()
        self.wfile.write(body[start : start + 800 if act == "drop" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A publisher on loopback, which stands in for every real one."""
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.script, server.requests, server.body, server.version = [], [], BODY, '"1"'
        local = {
            name: replace(
                data,
                files=tuple(
                    replace(file, url=f"http://127.0.0.1:{server.server_port}/{file.name}")
                    for file in data.files[:2]
                ),
            )
            for name, data in sources.DATA_SETS.items()
        }
        monkeypatch.setattr(sources, "DATA_SETS", local)
        monkeypatch.setattr(sources, "user_cache_path", lambda name: tmp_path / "cache")
        monkeypatch.setattr(download, "PAUSES", (0, 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_command_fills_the_cache_once(server, tmp_path):
    for _ in range(2):
        result = CliRunner().invoke(app, ["fetch", "NHANES"])
    folder = tmp_path / "cache" / "data" / "nhanes"
    assert f"Give this as DATA: {folder}" in result.output
    assert contents(folder) == {"DEMO.xpt": BODY, "BMX.xpt": BODY}
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("script", "ranges"),
    [
        ([503, 429], [None, None, None]),
        (["drop", "drop"], [None, "bytes=800-", "bytes=1600-"]),
        (["drop", "whole"], [None, "bytes=800-"]),
        (["drop", "wrong part"], [None, "bytes=800-", None]),
        (["drop", 416], [None, "bytes=800-", None]),
        (["page"], [None, None]),
    ],
)
def test_mishaps_are_overcome(server, script, ranges):
    server.script, shares = script, []
    folder = sources.fetch("nhanes", progress=shares.append)
    assert contents(folder) == {"DEMO.xpt": BODY, "BMX.xpt": BODY}
    assert [asked for path, asked in server.requests if path == "/DEMO.xpt"] == ranges
    assert 0 < shares[0] <= 0.5 and shares[-1] == 1


@pytest.mark.parametrize("revised", [False, True])
def test_a_later_run_continues_only_the_same_version(server, tmp_path, revised):
    server.script = ["drop"] * 3
    with pytest.raises(InputError, match=r"connection was lost.*continues where it stopped"):
        sources.fetch("nhanes", tmp_path)
    assert not (tmp_path / "DEMO.xpt").exists()
    if revised:
        server.body, server.version = BODY.replace(b"abc", b"xyz"), '"2"'
    sources.fetch("nhanes", tmp_path)
    assert server.requests[3] == ("/DEMO.xpt", "bytes=2400-")
    assert (tmp_path / "DEMO.xpt").read_bytes() == server.body


@pytest.mark.parametrize("name", ["nhanes", "brfss", "sylhet"])
def test_a_web_page_is_never_kept(server, tmp_path, name):
    server.body = PAGE
    with pytest.raises(InputError, match="something other than the data file"):
        sources.fetch(name, tmp_path)
    assert contents(tmp_path) == {}


def test_single_files_are_checked_and_named(server, tmp_path):
    server.body = b"ID,Diabetes_binary,HighBP\n" + b"0,0,1\n" * 1000
    with pytest.raises(InputError, match="something other"):
        sources.fetch("brfss", tmp_path)
    server.body += b"0,0,1\n" * 252_680
    assert sources.fetch("brfss", tmp_path).read_bytes() == server.body
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("data.csv", "Age,Gender,Polyuria\n40,Male,No\n")
    server.body = packed.getvalue()
    assert sources.fetch("sylhet", tmp_path) == tmp_path / "sylhet.zip"


def test_a_missing_file_is_not_asked_for_again(server):
    server.script = [404]
    with pytest.raises(InputError, match=r"answers 404.*save it as .*DEMO\.xpt"):
        sources.fetch("nhanes")
    assert len(server.requests) == 1


def test_a_body_past_the_limit_is_refused(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 4000)
    with pytest.raises(InputError, match="over the limit"):
        sources.fetch("nhanes", tmp_path)
    assert contents(tmp_path) == {}


def test_an_unknown_name_lists_the_known_ones(server):
    with pytest.raises(InputError, match="Choose from nhanes, brfss, sylhet"):
        sources.fetch("pima")
