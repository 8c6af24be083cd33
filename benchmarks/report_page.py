"""The report's size, and the time until its table answers, in headless Chromium.

python -m benchmarks.report_page [STRATEGIES ...]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import nullsift
from nullsift.report.page import render

PERIODS = 60
READY = """new Promise(done => (function look() {
    document.querySelector('.controls').hidden ? setTimeout(look) : done(performance.now());
})())"""
ACTIONS = {
    "search": "box = document.querySelector('input'); box.value = '1'; box.dispatchEvent(new Event('input'))",
    "sort by ratio": "document.querySelector('[data-key=information_ratio] button').click()",
    "sort by name": "document.querySelector('#strategies th button').click()",
}


def measure(count: int, folder: Path) -> str:
    returns = np.random.default_rng(0).normal(0, 0.02, (PERIODS, count))
    findings = nullsift.check(returns, "zero", periods_per_year=12, replications=200)
    start = time.process_time()
    size = (report := folder / "report.html").write_bytes(render(findings).encode())
    figures = [f"{size / 1e6:.2f} MB", f"written in {time.process_time() - start:.2f} CPU s"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")

        def cpu() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return float(next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime"))

        page.goto(report.as_uri())
        figures.append(f"ready in {page.evaluate(READY) / 1000:.2f} s ({cpu():.2f} CPU s)")
        for name, script in ACTIONS.items():
            start = cpu()
            page.evaluate(script)
            figures.append(f"{name} {cpu() - start:.2f} CPU s")
    return f"{count:,} strategies: {', '.join(figures)}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for count in map(int, sys.argv[1:] or ["1000", "100000", "1000000"]):
            print(measure(count, Path(folder)), flush=True)
