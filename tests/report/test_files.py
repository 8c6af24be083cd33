import csv
import errno
import json
import os

import pytest

from nullsift.errors import InputError
from nullsift.report.files import save


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def csv_rows(folder):
    with (folder / "strategies.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_files_hold_the_findings(findings, tmp_path):
    folder = tmp_path / "new" / "folder"
    assert save(findings, folder) == folder / "report.html"
    assert set(contents(folder)) == {"report.html", "result.json", "strategies.csv", "portfolio.csv"}
    assert json.loads((folder / "result.json").read_text(), parse_constant=pytest.fail) == findings.to_dict()
    rows = csv_rows(folder)
    assert list(rows[0]) == findings.strategies.columns
    assert [float(row["p"]) for row in rows] == findings.strategies["p"].to_list()


def test_names_stay_text_and_distinct_in_a_spreadsheet(findings, tmp_path):
    save(findings, tmp_path)
    written = dict(zip(findings.strategies["strategy"], (r["strategy"] for r in csv_rows(tmp_path)), strict=True))
    changed = {name: cell for name, cell in written.items() if name != cell}
    assert changed == {"=1+1": "'=1+1", "'=1+1": "''=1+1", "@SUM(A1)": "'@SUM(A1)"}


def test_the_same_findings_give_the_same_bytes(findings, tmp_path):
    save(findings, tmp_path)
    first = contents(tmp_path)
    save(findings, tmp_path)
    assert contents(tmp_path) == first


def test_a_full_disk_leaves_the_earlier_files_together(findings, check, tmp_path, monkeypatch):
    save(findings, tmp_path)
    before, later, written = contents(tmp_path), check({"other": 0}), []

    def fill_up(descriptor):
        written.append(descriptor)
        if len(written) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(OSError, match="No space"):
        save(later, tmp_path)
    assert contents(tmp_path) == before


def test_a_file_in_place_of_the_folder_is_refused(findings, tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(InputError, match=r"taken.*--out"):
        save(findings, tmp_path / "taken")
    assert contents(tmp_path) == {"taken": b"mine"}
