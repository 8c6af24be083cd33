import io
import json
from pathlib import Path
from typing import get_args

import polars as pl
import pytest

from nullsift.cli.adjust import Method
from nullsift.stats.corrections import METHODS


@pytest.fixture
def adjust(cli):
    def run(text, *options):
        Path("p.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return cli("adjust", "p.csv", *options)

    return run


@pytest.mark.parametrize(
    "text",
    [
        "0.01\n0.04\n0.045",
        "\ufeff1e-2\r\n 0.04\r\n0.045\r\n\r\n",
        "p\n0.01\n0.04\n0.045\n",
        "significance\n0.01\n0.04\n0.045\n",
        'name,t,P-Value\n"a,b",2.3,0.01\nc,1.8,0.04\nd,1.7,0.045\n',
        ",p\n0,0.01\n1,0.04\n2,0.045\n",
        ",0\na,0.01\nb,0.04\nc,0.045\n",
        "0.01,a\n0.04,b\n0.045,c\n",
    ],
)
def test_files_as_people_save_them(adjust, text):
    table = pl.read_csv(io.StringIO(adjust(text, "--method", "bh").stdout))
    assert table["p_adjusted"].to_list() == pytest.approx([0.03, 0.045, 0.045])
    assert table["rejected"].all()


def test_untested_and_unkept_trials_count(adjust):
    found = json.loads(adjust("name,p\n007,0.001\nb,\nc,0.02\nd,NaN\n", "--trials", 10, "--json").stdout)
    assert (found["method"], found["trials"], found["rejected"], found["rows"][0]["name"]) == ("holm", 10, 1, "007")
    assert [row["p_adjusted"] for row in found["rows"]] == pytest.approx([0.01, None, 0.18, None])


def test_names_stay_text(adjust):
    assert (
        adjust("=x,a,b\n=1+1,0.5,0.1\n", "--column", "b").stdout
        == "'=x,a,b,p_adjusted,rejected\n'=1+1,0.5,0.1,0.1,false\n"
    )


def test_every_method_is_offered():
    assert set(get_args(Method)) == set(METHODS)


def test_hedenfalks_genes(cli, real_data):
    found = json.loads(cli("adjust", real_data / "hedenfalk_pvals.txt", "--method", "bh", "--json").stdout)
    assert (found["trials"], found["rejected"], round(found["pi0"], 5)) == (3170, 94, 0.67634)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("p\n0.1\n1.5\n", (), 'row 3: "1.5" is not a p-value'),
        ("<0.001\n0.2\n", (), 'row 1: "<0.001"'),
        ("0,01\n0,02\n", (), "decimals by a point"),
        ("a,b\n0.1,0.2\n", (), "--column"),
        ("p\n0.1\n", ("--column", "q"), '"p"'),
        ("0\n0.1\n", (), "pandas"),
        ("p\n", (), "no p-values"),
        ("", (), "can't be read"),
        ("0.1\n0.2\n", ("--trials", 1), "--trials is 1"),
        ("0.1\n", ("--alpha", 5), "--alpha"),
    ],
)
def test_refusals(adjust, text, options, message):
    done = adjust(text, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
