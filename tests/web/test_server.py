import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
from playwright.sync_api import expect

from tests.support import eventually, tagger


def test_it_listens_on_loopback_alone_and_stops_cleanly(review):
    process, address = review("--no-browser")
    (listener,) = psutil.Process(process.pid).net_connections()
    assert listener.laddr == ("127.0.0.1", urlsplit(address).port)
    with socket.create_connection(listener.laddr) as connection:
        connection.sendall(b"GET / HTTP/1.0\r\nHost: photos.example\r\n\r\n")
        assert b" 403 " in connection.recv(100)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 0


def test_a_port_that_is_taken_gets_one_clear_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = tagger("review", "--port", port, "--no-browser")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"Port {port} can't be used: address already in use.")
    assert result.stderr.count("\n") == 1


def test_the_browser_gets_the_token_through_a_private_file_and_not_its_command_line(
    review, tab, tmp_path, monkeypatch
):
    noted, recorder = tmp_path / "arguments", tmp_path / "browser"
    recorder.write_text(f'#!/bin/sh\necho "$@" > {noted}\n')
    recorder.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(recorder))
    monkeypatch.setenv("HOME", str(tmp_path))
    _, address = review()
    token = address.partition("#token=")[2]

    arguments = eventually(lambda: noted.exists() and noted.read_text().strip())
    forwarder = Path(url2pathname(urlsplit(arguments).path))
    assert token not in arguments
    assert forwarder.stat().st_mode & 0o077 == 0

    tab.goto(arguments, wait_until="commit")
    expect(tab.get_by_role("heading", name="No photos yet")).to_be_visible()
    assert not forwarder.exists()
    assert token not in tab.url
    assert tab.context.cookies() == []


def test_the_page_is_locked_until_its_address_is_opened_and_then_survives_a_reload(review, tab):
    _, address = review("--no-browser")
    tab.goto(address.partition("#")[0])
    expect(tab.get_by_role("heading", name="This page is locked")).to_be_visible()
    tab.goto(address)
    expect(tab.get_by_role("heading", name="No photos yet")).to_be_visible()
    tab.reload()
    expect(tab.get_by_role("heading", name="No photos yet")).to_be_visible()
