import io
import json

from threshr.cli.output import print_table
from threshr.store.formats import LONG_TEXT, write_csv, write_jsonl

HOSTILE = "\x1b=a\x07\x7f\x9b\r\nb\u2028"


def test_csv_holds_no_control_character_and_no_formula_behind_one():
    write_csv(["text", "list"], [[HOSTILE, ["\x9b"]]], out := io.BytesIO())
    assert out.getvalue().decode() == 'text,list\r\n"\'=a\nb\u2028","[""\\u009b""]"\r\n'


def test_json_escapes_control_characters_and_loses_none():
    write_jsonl(["text"], [[HOSTILE]], out := io.BytesIO())
    assert out.getvalue().decode()[:-1].isprintable() and json.loads(out.getvalue()) == {"text": HOSTILE}


def test_a_table_aligns_wide_characters(capsys):
    print_table(["name", "n"], [["緑茶緑", 1], ["[b]tea", 2]])
    assert capsys.readouterr().out == "name    n\n------  -\n緑茶緑  1\n[b]tea  2\n"


def test_a_row_with_a_very_long_text_reads_back_like_any_other():
    def read_back(text):
        row = [text, None, "", 1.5, True, '=a,"b"', {"c": "d"}]
        write_csv(list("abcdefg"), [row, row], out := io.BytesIO())
        return out.getvalue().decode()

    short = 'Rye, "oats"’\n'
    long = short * (LONG_TEXT // 5)
    shortened = read_back(long).replace(long.replace('"', '""'), short.replace('"', '""'))
    assert shortened == read_back(short)
    write_jsonl(["text"], [[long], [short]], out := io.BytesIO())
    assert [json.loads(line)["text"] for line in out.getvalue().splitlines()] == [long, short]
