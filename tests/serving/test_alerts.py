import json
import logging
import re
import socket
from urllib.parse import urlsplit

import httpx
import pytest
import requests
from prefect.blocks.notifications import CustomWebhookNotificationBlock

from nullsift.errors import InputError
from nullsift.progress import log
from nullsift.runtime.alerts import alert, deliver
from nullsift.runtime.settings import Settings

pytestmark = pytest.mark.usefixtures("on_prefect")


def test_each_key_gives_one_event_and_one_notification(home, webhook, server, until):
    for key in ("a", "b", "a"):
        alert(home, key, "nullsift.test.once", f"Subject {key}", "Body")
    assert [message["text"] for message in webhook.received] == ["Subject a\nBody", "Subject b\nBody"]

    def events():
        wanted = {"filter": {"event": {"name": ["nullsift.test.once"]}}}
        own = tuple(server.secret.split(":"))
        found = httpx.post(f"{server.url}/events/filter", json=wanted, auth=own, timeout=60).json()["events"]
        return len(found) > 1 and sorted(event["payload"]["subject"] for event in found)

    assert until(events) == ["Subject a", "Subject b"]


@pytest.mark.parametrize("by_block", [False, True])
def test_a_failed_delivery_is_retried_and_keeps_the_address_secret(home, webhook, caplog, monkeypatch, by_block):
    if by_block:
        block = CustomWebhookNotificationBlock(name="desk", url=webhook.url, json_data={"subject": "{{subject}}"})
        block.save("desk", overwrite=True)
        monkeypatch.delenv("NULLSIFT_WEBHOOK")
        home.root.mkdir()
        home.settings.write_text('notify-block = "custom-webhook/desk"')
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "httpx")
    webhook.status = 500
    alert(home, "a", "nullsift.test.retried", "Subject", "Body")
    assert ("was not sent" in caplog.text, webhook.received) == (True, [])
    webhook.status = 200
    deliver(home)
    alert(home, "a", "nullsift.test.retried", "Subject", "Body")
    assert [message["subject"] for message in webhook.received] == ["Subject"]
    assert webhook.secret not in caplog.text


@pytest.mark.parametrize(
    "line", ['webhook = "ftp://s3cret"', 'web-hook = "https://s3cret"', "webhook = https://s3cret"]
)
def test_bad_settings_are_refused_without_being_quoted_and_fail_no_run(home, line):
    home.root.mkdir()
    home.settings.write_text(line)
    with pytest.raises(InputError, match=r"settings\.toml") as refusal:
        Settings.of(home)
    assert "s3cret" not in str(refusal.value)
    alert(home, "a", "nullsift.test.unsent", "Subject", "Body")
    assert len(list(home.alerts.glob("*.waiting"))) == 1


def test_an_alert_waits_for_a_process_that_can_send_it(home, webhook, monkeypatch):
    webhook.status = 500
    alert(home, "a", "nullsift.test.waits", "First", "Body")
    with monkeypatch.context() as shell:
        shell.delenv("NULLSIFT_WEBHOOK")
        alert(home, "b", "nullsift.test.waits", "Second", "Body")
    webhook.status = 200
    deliver(home)
    assert sorted(message["subject"] for message in webhook.received) == ["First", "Second"]


def adaptive_card(message):
    [attachment] = message["attachments"]
    assert (message["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    return " ".join(block.get("text", "") for block in attachment["content"]["body"])


TOKEN = "a1B2c3D4" * 8
SERVICES = {
    "discord": (f"https://discord.com/api/webhooks/{'1' * 18}/{TOKEN}", lambda message: message["content"]),
    "slack": (
        f"https://hooks.slack.com/services/T00000000/B00000000/{TOKEN[:24]}",
        lambda message: json.dumps(message["attachments"], ensure_ascii=False),
    ),
    "teams": (
        f"https://prod-01.westeurope.logic.azure.com:443/workflows/{'a' * 32}/triggers/manual/paths/invoke"
        f"?api-version=2016-06-01&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={TOKEN[:43]}",
        adaptive_card,
    ),
    "teams on the Power Platform": (
        f"https://default{'b' * 30}.e1.environment.api.powerplatform.com:443/powerautomate/automations/direct/"
        f"workflows/{'a' * 32}/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0"
        f"&sig={TOKEN[:43]}",
        adaptive_card,
    ),
    "plain": (None, lambda message: message["text"]),
}


@pytest.mark.parametrize("service", SERVICES)
def test_each_service_gets_what_it_accepts_and_names_stay_text(home, webhook, monkeypatch, service):
    (address, text_of), asked, send = SERVICES[service], [], requests.adapters.HTTPAdapter.send

    def on_loopback(adapter, request, **options):
        asked.append(request.url)
        request.url = webhook.url
        return send(adapter, request, **options | {"proxies": {}})

    lookup = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **options: lookup("127.0.0.1", *rest, **options))
    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", on_loopback)
    monkeypatch.setenv("NULLSIFT_WEBHOOK", address or webhook.url)
    alert(home, "a", "nullsift.test.chat", "<!channel> decayed", "@everyone [here](there) " + "long " * 600)
    [text] = map(text_of, webhook.received)
    assert ("!channel" in text, "everyone" in text, service != "discord" or len(text) <= 2000) == (True, True, True)
    assert not re.search(r"<!channel>|@everyone|\]\(", text)
    assert [urlsplit(url).path for url in asked] == ([urlsplit(address).path] if address else [])
    assert not list(home.alerts.glob("*.waiting"))
