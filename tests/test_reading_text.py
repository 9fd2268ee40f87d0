import pytest

from goishi.files.reading import as_text


@pytest.mark.parametrize("plain_bytes", [199_998, 199_999, 200_000])
def test_utf_8_is_read_wherever_the_sample_for_the_guess_ends(plain_bytes):
    text = ("1,2\n" * 50_000)[:plain_bytes] + "黒石\n"
    assert as_text(text.encode()).endswith("黒石\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp932", "iso2022_jp"])
def test_a_table_s_encoding_is_told_from_its_few_foreign_words(encoding):
    text = "name,size\n" + "plain,33\n" * 50 + "はまぐりの白い碁石です,36\n"
    assert as_text(text.encode(encoding)) == text
