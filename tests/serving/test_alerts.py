import logging

import httpx
import pytest
from prefect.blocks.notifications import CustomWebhookNotificationBlock

from nullsift.errors import InputError
from nullsift.progress import log
from nullsift.runtime.alerts import alert, deliver
from nullsift.runtime.settings import Settings

pytestmark = pytest.mark.usefixtures("on_prefect")


def test_each_key_gives_one_event_and_one_notification(home, webhook, prefect_url, until):
    for key in ("a", "b", "a"):
        alert(home, key, "nullsift.test.once", f"Subject {key}", "Body")
    assert [message["text"] for message in webhook.received] == ["Subject a\nBody", "Subject b\nBody"]

    def events():
        wanted = {"filter": {"event": {"name": ["nullsift.test.once"]}}}
        found = httpx.post(f"{prefect_url}/events/filter", json=wanted, timeout=60).json()["events"]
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
