"""`casuist serve`, as a real process with a real browser."""

import http.client
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import pytest

import casuist
from tests.tui.conftest import CASES, RULES, VOCABULARY

TIMEOUT_SECONDS = 30
WEBSOCKET_HEADERS = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    root = tmp_path_factory.mktemp("serve") / "林场 $HOME 100%"
    files = {"knowledge/0-pumps/domain.yaml": VOCABULARY, "rules/0-pumps/pumps.rules": RULES}
    for name, text in (files | {"cases/0-pumps/cases.csv": CASES.lstrip()}).items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


@pytest.fixture(scope="module")
def server(workspace):
    command = [sys.executable, "-m", "casuist", "serve", "-w", workspace, "--lang", "zh"]
    environment = os.environ | {"PYTHONUTF8": "1", "XDG_CONFIG_HOME": str(workspace.parent)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        process.url = urlsplit(next(s for s in process.stdout if b"http" in s).decode().strip())
        yield process
        process.terminate()


def send_request(server, path, **headers):
    connection = http.client.HTTPConnection(server.url.netloc, timeout=TIMEOUT_SECONDS)
    connection.request("GET", path, headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def test_it_listens_on_loopback_only(server):
    pids = {server.pid, *(child.pid for child in psutil.Process(server.pid).children())}
    # Wine reports no process for a socket, so the port identifies it too.
    listeners = [
        connection.laddr
        for connection in psutil.net_connections()
        if connection.status == "LISTEN"
        and (connection.pid in pids or connection.laddr.port == server.url.port)
    ]
    assert listeners == [("127.0.0.1", server.url.port)]


def test_a_request_needs_the_token_and_the_right_origin_and_host(server):
    page, token = f"/?{server.url.query}", server.url.query.removeprefix("token=")
    assert send_request(server, page) == 200
    for path in ("/", "/?token=", f"{page}x", "/?token=%E6%9E%97", "/static/js/textual.js"):
        assert send_request(server, path) == 403
    assert send_request(server, page, Host=f"example.test:{server.url.port}") == 403
    for path in ("/ws", "/ws/guess"):
        assert send_request(server, path, **WEBSOCKET_HEADERS) == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        assert send_request(server, page, Origin=origin) == 403
        assert send_request(server, f"/ws/{token}", Origin=origin, **WEBSOCKET_HEADERS) == 403


def test_a_port_in_use_is_reported(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = run("serve", "--port", port := listener.getsockname()[1])
    assert result.status == 2 and f"port {port} cannot be used" in result.err


def test_a_consultation_in_chinese_loads_nothing_from_another_host(server, workspace):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    urls, output, errors = [], bytearray(), []

    def record_socket(websocket):
        urls.append(websocket.url)
        websocket.on("framereceived", lambda f: isinstance(f, bytes) and output.extend(f))

    def wait_until_shown(text):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while text not in re.sub(r"\x1b\[[0-9;]*m", "", output.decode(errors="replace")):
            assert time.monotonic() < deadline, f"{text} did not appear"
            page.wait_for_timeout(50)
        output.clear()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("request", lambda request: urls.append(request.url))
        page.on("websocket", record_socket)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(server.url.geturl())
        steps = [
            ("判断水泵如何处置", "", "Enter"),
            ("是否泄漏", "否", "Enter"),
            ("轴承温度是多少", "８５", "Enter"),
            ("噪声", "高", "Enter"),
            ("确认", "", "Escape"),
        ]
        for expected, text, key in steps:
            wait_until_shown(expected)
            page.keyboard.insert_text(text)  # As an input method does.
            page.keyboard.press(key)
        wait_until_shown("判断水泵如何处置")
    (record,) = casuist.load("0-pumps", workspace).consultations()
    assert record.finished
    assert {fact.name: fact.value for fact in record.answers}.items() >= {
        "heat": 85,
        "noise": "high",
    }.items()
    assert {urlsplit(url).netloc for url in urls} == {server.url.netloc}
    assert errors == []  # A load that the content security policy blocked would be listed.
