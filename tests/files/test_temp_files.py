import gzip

import pytest

from bot.files import spreadsheet, temp_files

LINES = [f"{number},Zoë\n" for number in range(20_000)]
TEXT = "".join(LINES).encode()


@pytest.mark.parametrize("threshold", [0, 100_000, len(TEXT) - 1])
def test_file_above_the_threshold_is_compressed_once(threshold):
    temp_file = temp_files.write_temp_file(temp_files.encode_in_chunks(LINES), threshold)
    name, file = temp_files.compress_if_large("log.csv", temp_file, threshold)
    with file:
        file.seek(0)
        assert (name, gzip.decompress(file.read())) == ("log.csv.gz", TEXT)


@pytest.mark.parametrize("threshold", [None, len(TEXT)])
def test_file_within_the_threshold_is_not_compressed(threshold):
    with temp_files.write_temp_file(temp_files.encode_in_chunks(LINES), threshold) as file:
        file.seek(0)
        assert file.read() == TEXT


@pytest.mark.parametrize("threshold", [None, 0])
def test_draining_returns_the_written_bytes_and_closes_the_file(threshold):
    file = temp_files.write_temp_file([TEXT], threshold)
    assert b"".join(temp_files.drain_file(file)) == TEXT
    assert file.closed


def test_csv_has_a_byte_order_mark_and_escaped_cells():
    cells = [7, None, "=1+1", 'a "b", c', "two\nlines", -3, True]
    header = [*"abcdef", "=g"]
    with spreadsheet.write_csv(header, [dict(zip(header, cells, strict=True))]) as file:
        file.seek(0)
        assert file.read().decode() == (
            '\ufeffa,b,c,d,e,f,\'=g\r\n7,,\'=1+1,"a ""b"", c","two\nlines",-3,true\r\n'
        )
