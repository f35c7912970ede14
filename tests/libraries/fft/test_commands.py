"""`lanework fft` against NumPy, `lanework spectrogram`, and Debian's clFFT client on the drop-in."""

import ctypes
import io
import os
import pty
import shutil
import struct
import subprocess
import wave
import zlib

import numpy as np
import pytest

RANDOM = np.random.default_rng(1)
TABLE = np.array([[1234.5, -2.0], [0.25, 4.0], [5.0, 1000000.0]])
# libsndfile's numbers for them.
ENCODINGS = {
    "wav": 0x10002,
    "aiff": 0x20002,
    "au": 0x30002,
    "nist": 0x70002,
    "w64": 0xB0002,
    "mat4": 0xC0002,
    "mat5": 0xD0002,
    "sds": 0x110002,
    "avr": 0x120002,
    "caf": 0x180002,
    "rf64": 0x220002,
    "svx": 0x60002,
    "voc": 0x80002,
    "flac": 0x170002,
    "vorbis": 0x200060,
    "opus": 0x200064,
    "mp3": 0x230082,
}


@pytest.fixture
def fft(lanework, tmp_path):
    """Transforms an array or a file's bytes. With `cause`, it expects that error and no output, and gives the error."""

    def run(data, *options, cause=None):
        source, target = tmp_path / "input", tmp_path / "output.npy"
        source.write_bytes(data if isinstance(data, bytes) else npy(data))
        result = lanework("fft", source, "-o", target, *options, status=1 if cause else 0)
        if not cause:
            return np.load(target)
        assert cause in result.stderr
        assert list(tmp_path.iterdir()) == [source]
        return result.stderr

    return run


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def wav(samples, rate=8000):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((samples.size // len(samples), 2, rate, 0, "NONE", ""))
        writer.writeframes(samples.astype("<i2").tobytes())
    return file.getvalue()


def check(actual, expected, tolerance=1e-13):
    assert actual.shape == expected.shape
    assert np.linalg.norm(actual - expected) <= tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [">f8", "<c16", ">c8", "<f4", "<f2", ">i2", "<u8", "i1", "?"])
def test_npy_types(fft, dtype, order):
    values = RANDOM.uniform(0 if "u" in dtype else -9, 9, (3, 2))
    array = np.asarray(values * (1 + 2j) if "c" in dtype else values, dtype, order)
    result = fft(array)
    assert result.dtype == (np.complex64 if dtype[1:] in ("c8", "f4", "f2") else np.complex128)
    check(result, np.fft.fftn(array.astype(complex)), 8 * np.finfo(result.dtype).eps)


@pytest.mark.parametrize(
    ("version", "header"),
    [
        (1, "{'descr': '<d', 'fortran_order': False, 'shape': (3L, 2L)}"),
        (2, "{\n\t'shape':\t(\n3,\n2),\n\t'fortran_order':\tFalse,\n\t'descr':\t'<f8'\n}"),
        (3, '{"descr":"float64","fortran_order":False,"shape":(3,2)}'),
    ],
)
def test_npy_headers_of_other_writers(fft, version, header):
    size = len(header).to_bytes(2 if version == 1 else 4, "little")
    data = b"\x93NUMPY" + bytes([version, 0]) + size + header.encode() + TABLE.tobytes()
    check(fft(data), np.fft.fftn(np.load(io.BytesIO(data))))


@pytest.mark.parametrize(
    ("shape", "options", "reference"),
    [
        ((3, 2), "--inverse", np.fft.ifftn),
        ((3, 4), "--real --axes=-1,0 --norm ortho", lambda x: np.fft.rfftn(x, axes=(-1, 0), norm="ortho")),
        ((2, 3), "--real --inverse", np.fft.irfftn),
        ((4,), "--real --inverse --length 5", lambda x: np.fft.irfft(x, 5)),
        ((2, 3, 2), "--axes 1 --norm forward", lambda x: np.fft.fft(x, axis=1, norm="forward")),
        ((2, 2, 2, 4), "--real", np.fft.rfftn),
    ],
)
def test_conventions(fft, shape, options, reference):
    array = RANDOM.normal(size=shape)
    check(fft(array, *options.split()), reference(array))


@pytest.mark.parametrize(
    "text",
    [
        b"1234.5,-2\n0.25,4\n5,1e6",
        b'\xef\xbb\xbfMy run\r\nRate,8000\r\n\r\na,b,\r\n"1,234.5",(2),\r\n,,\r\n25%,4,\r\n5,"1,000,000",\r\n\r\n',
        "sep=;\na;b\n1.234,5;\u22122\n0,25;4\n5;1\u00a0000\u00a0000\n".encode(),
        "a\tb\r1234,5\t-2\r0,25\t4\r5\t1000000\r".encode("utf-16"),
        b"# a b\n 1234.5   -2\n   0.25   4\n   5    1e6\n",
        b"a,notes,b\n1234.5,,-2\n0.25,,4\n5,,1000000\n",
        b",a,b\n0,1234.5,-2\n1,0.25,4\n2,5,1000000\n",
        b",0,1\n0,1234.5,-2\n1,0.25,4\n2,5,1000000\n",
        "Prices\na;b\n1.234,50 \u20ac;-$2\n\u00a30,25;4\n5;1000000\n".encode(),
        b"(1234.5+0j),-2-0i\n0.25,4\n5,1e6\n",
    ],
)
def test_tables(fft, text):
    check(fft(text), np.fft.fftn(TABLE))


def test_one_column(fft):
    expected = np.fft.fft([1.5, 2.25, 3])
    check(fft("\uff11\uff0e\uff15\n2.25\n3\n".encode()), expected)
    check(fft(b"volts\n1,5\n2,25\n3\n"), expected)
    check(fft(b"1,5\n2,25\n3,0\n", "--decimal", ","), expected)
    check(fft(b"day,volts\nMon,1.5\nTue,2.25\nWed,3\n", "--column", "Volts"), expected)
    check(fft(b"time,volts\ns,V\n0,1.5\n1,2.25\n2,3\n", "--column", "volts"), expected)
    check(fft(b"Week 1\nMon,1.5\nTue,2.25\nWed,3\n", "--column", "2"), expected)
    check(fft(b"Week 1\nMon,1\nTue,2\n", "--column", "2"), np.fft.fft([1, 2]))
    check(fft(b"10:00,1\n10:01,2\n", "--column", "2"), np.fft.fft([1, 2]))
    check(fft(b"volts\n2,25\n(1,5)\n"), np.fft.fft([2.25, -1.5]))
    check(fft(b"volts\n(1,5)\n2,25\n"), np.fft.fft([-1.5, 2.25]))
    check(fft(b"volts\tnote\n1.5\tfine\n2.25\tlow, again\n3\tfine\n", "--column", "volts"), expected)


@pytest.mark.parametrize("gap", [b"\n", b"# restarted\n"])
def test_a_log_without_a_header_goes_on_after_a_gap(fft, gap):
    log = b"2024-01-05 10:00,1.5\n2024-01-05 10:01,2.25\n" + gap + b"2024-01-06 09:00,3\n\x1a"
    check(fft(log, "--column", "2"), np.fft.fft([1.5, 2.25, 3]))


@pytest.mark.parametrize(
    "settings",
    [
        b"Logger\nRate,8000\n",
        b"Created,2024-01-05\nRate,8000\n\n",
        b"Rate,8000\nSerial,AB\nGain,2\nMode,AC\nBits,8\n\n",
    ],
)
def test_a_loggers_settings_stand_above_its_header(fft, settings):
    check(fft(settings + b"time,volts\n10:00,1.5\n10:01,2.25\n", "--column", "volts"), np.fft.fft([1.5, 2.25]))


@pytest.mark.parametrize(
    ("text", "options", "cause", "remedy", "values"),
    [
        ("0,1\n1.5,2\n", "", "line 1 could be data", "--lines 2", [1.5, 2]),
        ("Rate,8000\n0,1.5\n1,2\n", "--column 2", "line 1 could be data", "--lines 2", [1.5, 2]),
        ("Mon,1.5\nTue,2\n\nWed,3\nThu,4\n", "--column 2", "line 2 could be data", "--lines 1", [1.5, 2, 3, 4]),
        ("Mon,1.5\nTue,broken\nWed,3\nThu,4\n", "--column 2", "line 1 could be data", "--lines 3", [3, 4]),
        ('"volts"\n"1" 1.5\n"2" 2\n', "", "column 1 could be data", "--column 2", [1.5, 2]),
        ("day,v\nMon,1.5\nTue,2\nGrand Total,3.5\n", "--column v", "line 4 could be data", "--lines 2-3", [1.5, 2]),
        ("day,v\nMon,1.5\nSubtotal,1.5\nTue,2\n", "--column v", "line 3 could be data", "--lines 2", [1.5, 1.5, 2]),
        ("day,v\nMon,1.5\nTue,2\n,3.5\n", "--column v", "line 4 could be data", "--lines 2-3", [1.5, 2]),
        ("time,v\n10:00,1.5\n10:01,2\nSumme,3.5\n\n", "--column v", "line 4 could be data", "--lines 2-3", [1.5, 2]),
        ("day,volts\nMon,1.5\nTue,broken\n3rd,2\n4th,3", "--column 2", "line 2 could be data", "--lines 4", [2, 3]),
        ("Run\nlevel\n1.5\n2\n", "", "line 2 could be data", "--column level", [1.5, 2]),
        ("volts\n\n1.5\n2\n", "", "line 2 is empty", "--lines 3", [1.5, 2]),
    ],
)
def test_a_doubtful_line_is_an_error_until_an_option_settles_it(fft, text, options, cause, remedy, values):
    fft(text.encode(), *options.split(), cause=cause)
    check(fft(text.encode(), *options.split(), *remedy.split()), np.fft.fft(values))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Rate,8000\n\ntime,volts\n1,1.5\n2,2\n", "--column 2"),
        ("Device,AB\n\ntime,volts\n1,1.5\n2,2\n", "--column 2"),
        ("Rate,8000\n\n1,1.5\n2,2\n", "--column 2"),
        ("Rate,8000\n\ntime,volts\n10:00,1.5\n10:01,2\n", "--column volts"),
        ("Rate,8000\n\nday,volts\nMon,1.5\nTue,2\n", "--column volts"),
        ("day,volts,\nMon,1.5,fine\nTue,2,low\n", "--column volts"),
        ("time,volts,note\n1,1.5\n\n2,2,low\n", "--column volts"),
        ("Source,CH1\nSecond,Volt\n1,1.5\n2,2\n", "--column 2"),
        ("\nMy run\n\namps\nnA\n1.5\n# Done soon\n2\n\n\n", ""),
        ("#####\n# Run 2\n#####\nerror\n1.5\r\r\n2\r\r\n", "--column error"),
    ],
)
def test_a_clear_table_is_read_without_a_word(lanework, text, options):
    result = lanework("fft", "-", "-o", "-", *options.split(), input=text)
    check(np.loadtxt(io.StringIO(result.stdout), complex), np.fft.fft([1.5, 2]))
    assert not result.stderr


def test_what_is_left_out_for_being_empty_is_pointed_out(lanework):
    assert "column 2 has a name" in lanework("fft", "-", "-o", "-", input="a,b,c\n1.5,,2\n3,,4\n").stderr
    assert "line 3 has only empty cells" in lanework("fft", "-", "-o", "-", input="a,b\n1.5,2\n,\n3,4\n").stderr


# A header, a row to be filled with a number and a reading, and options.
FORMS = [
    ("volts\n", "{1}", ""),
    ("volts\nmV\n", "{1}", "--column volts"),
    ("My run\n\nvolts\n", "{1}", "--column volts"),
    ("a;b\n", "{1};{1}", ""),
    ("time,volts\n", "{0},{1}", "--column 2"),
    ("time,volts\n", "12:00:0{0},{1}", "--column volts"),
    ("Rate\t8000\n\ntime\tvolts\ns\tV\n", "2024-01-0{0}\t{1}", "--column 2"),
    ("", "12:00:0{0},{1}", "--column 2"),
    ("day,volts\n", "day {0},{1}", "--column volts"),
    ("day,volts\n", "day {0},{1}", "--column 2"),
    ("time volts amps\n", "{0} {1} 7", "--column volts"),
]


@pytest.mark.parametrize(("header", "row", "options"), FORMS)
@pytest.mark.parametrize("reading", ["OVLD", "<0.1", "garbled", "--", "#SPILL!", "####", ""])
def test_a_failed_reading_is_an_error_that_names_its_line(fft, header, row, options, reading):
    for failed in ([0], [0, 1], [2]):
        if row == "{1};{1}" and not reading:
            continue  # a row of empty cells
        rows = [row.format(i + 1, reading if i in failed else f"{i}.5") for i in range(5)]
        lines = [header.count("\n") + 1 + i for i in failed]
        said = fft((header + "\n".join(rows)).encode(), *options.split(), cause="line ")
        assert any(f"line {line}" in said for line in lines), said


@pytest.mark.parametrize("reading", ["OVLD", "<0.1", "-OL", "n/a", "1.5x", "#NULL!", "####"])
def test_a_failed_reading_is_no_header(fft, reading):
    fft(f"{reading}\n1.5\n2\n".encode(), cause="line 1")


@pytest.mark.parametrize("lines", ["0", "-2", "3-2", "2-", "1--3", "x", ""])
def test_bad_lines(lanework, lines):
    assert "--lines" in lanework("fft", "-", "-o", "-", f"--lines={lines}", input="1", status=2).stderr


def test_csv_output_reads_back(lanework, fft, tmp_path):
    np.save(tmp_path / "a.npy", TABLE)
    text = lanework("fft", tmp_path / "a.npy", "-o", "-").stdout
    check(np.loadtxt(io.StringIO(text), complex, delimiter=","), np.fft.fftn(TABLE))
    check(fft(text.encode(), "--inverse"), TABLE)


def test_audio_from_a_file_or_a_pipe(fft, build_dir, tmp_path):
    samples = RANDOM.integers(-30000, 30000, (3, 2))
    check(fft(wav(samples)), np.fft.fftn(samples / 32768))
    command = [build_dir / "bin/lanework", "fft", "-", "-o", tmp_path / "piped.npy"]
    subprocess.run(command, input=wav(samples), check=True, timeout=120)
    check(np.load(tmp_path / "piped.npy"), np.fft.fftn(samples / 32768))


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b"", "", "empty"),
        (npy(TABLE)[:-1], "", "truncated"),
        (npy(TABLE)[:20], "", "truncated"),
        (npy(TABLE).replace(b"(3, 2), }" + b" " * 19, b"(99999999999999999999, 2), }"), "", "overflows"),
        (npy(np.zeros((0, 3))), "", "length zero"),
        (npy(np.array(["a"])), "", "'<U1'"),
        (npy(TABLE).replace(b"'<f8', ", b"'<f8x',"), "", "'<f8x'"),
        (npy(np.zeros(2, [("shape", "f8")])), "", "records"),
        (npy(TABLE).replace(b"NUMPY\1\0", b"NUMPY\1\1"), "", "version 1.1"),
        (npy(TABLE * 1j), "--real", "complex"),
        (npy(TABLE), "--axes 2", "no axis 2"),
        (npy(TABLE), "--axes 1,-1", "twice"),
        (wav(np.zeros(100))[:-50], "", "truncated"),
        (b"1.5,2,3\n4,5", "", "line 2 has no value in column 3"),
        (b"1.5,2\n3,x\n", "", "line 2, column 2: 'x' is not a number"),
        (b"1.5x,2\n3,4\n", "", "line 1, column 1"),
        (b"1,5\n2,25\n", "", "'1,5' is ambiguous"),
        (b"(1,5)\n2,25\n", "", "is ambiguous"),
        (b"1.234;2\n3;4\n", "", "'1.234' is ambiguous"),
        (b'1.5,"2\n', "", "quote"),
        (b"a,b\n", "", "no numbers"),
        ("1.5\n2\n".encode("utf-16")[:-1], "", "UTF-16 is truncated"),
        ("".encode("utf-16"), "", "empty"),
        ("a;b\n1\u00a0234,5;2\n3;4\n".encode("cp1252"), "", "line 2, column 1"),
        (b"volts\nn/a\n1.5\n", "", "line 2, column 1: 'n/a'"),
        (b"a,b\nn/a,#N/A\n1.5,2\n", "", "line 2, column 1: 'n/a'"),
        (b"day,volts\nMon,N/A\nTue,2.5\n", "--column 2", "line 2, column 2: 'N/A'"),
        (b"day,volts\nSun,\nMon,\nTue,2.5\n", "--column volts", "line 2 has no value in column 2"),
        (b"10:00,1.5\n10:01,broken\n10:02,3\n", "--column 2", "line 2, column 2: 'broken'"),
        (b"time,volts\n10:00,1.5\n\ntime,volts\n10:02,3\n", "--column 2", "line 4, column 2: 'volts'"),
        (b'"a"\t"b"\n"1"\t1.5\t2\n"2"\t3\t4\n', "--column b", "line 1 has 2 names for 3 columns"),
        (b"time (s) volts amps\n0 1.5 2\n1 3 4\n", "--column volts", "line 1 has 4 names for 3 columns"),
        (b"1.5\r\n\x1a2\r\n3\r\n", "", "line 2, column 1"),
        (b'volts\n""\n1.5\n', "", "line 2 has no value"),
        (b"1.5\n\n2\n", "", "line 2 is empty"),
        (b"1.5,\n,\n2,\n", "", "line 2 is empty"),
        (b"1.5,,2\n", "", "line 1 has no value in column 2"),
        (b"0,1.5,2\n1,3\n2,4,5\n", "--column 2", "line 2 has 2 cells"),
        (b"day,volts\nMon,1,234.5\nTue,2\n", "--column volts", "line 1 has 2 names for 3 columns"),
        (b"day,volts\nMon,2\nTue,1,234.5\n", "--column volts", "line 3 has 3"),
        (b"day,volts\nMon,1\nday,volts\nTue,2\n", "--column volts", "line 3, column 2"),
        (b"1.5\n2\n", "--lines 3", "no numbers in those lines"),
        (npy(TABLE), "--lines 1", "--lines is for tables"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_bad_input(fft, data, options, cause):
    fft(data, *options.split(), cause=cause)


def brightness(path):
    """The red of a PNG's pixels, which rises with the level."""
    data, packed, at = path.read_bytes(), b"", 8
    width, height = struct.unpack(">II", data[16:24])
    while at < len(data):
        (size,) = struct.unpack(">I", data[at : at + 4])
        packed += data[at + 8 : at + 8 + size] if data[at + 4 : at + 8] == b"IDAT" else b""
        at += size + 12
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1).tolist()
    red = [[0] * (width + 1)]
    for method, *row in rows:
        above, line = red[-1], [0]
        for x, value in enumerate(row[::3]):
            a, b, c = line[x], above[x + 1], above[x]
            paeth = min((a, b, c), key=lambda guess, sum=a + b - c: abs(sum - guess))
            line.append((value + (0, a, b, (a + b) // 2, paeth)[method]) % 256)
        red.append(line)
    return np.array(red)[1:, 1:]


def test_spectrogram_shows_tones_where_they_are(build_dir, tmp_path):
    time = np.arange(80000) / 8000
    (tmp_path / "a.wav").write_bytes(wav(20000 * np.sin(2 * np.pi * time * np.where(time < 5, 1020, 3020))))
    terminal, other_end = pty.openpty()
    options = ["--width=100", "--height=100", "--window=256", "--range=20"]
    command = [build_dir / "bin/lanework", "spectrogram", "a.wav", "-o", "a.png", *options]
    subprocess.run(command, cwd=tmp_path, stderr=other_end, check=True, timeout=120)
    assert b"100%" in os.read(terminal, 1000)
    red = brightness(tmp_path / "a.png")
    plot = red[40:140, 110:210][::-1]
    assert set(plot[:, 1:48].argmax(axis=0)) <= {25, 26}
    assert set(plot[:, 52:99].argmax(axis=0)) <= {75, 76}
    assert red[150:, :].min() < 64  # the labels
    assert red[:, :100].min() < 64


def write_noise(path, encoding, frames=60000):
    sndfile = ctypes.CDLL("libsndfile.so.1")
    sndfile.sf_open.restype = ctypes.c_void_p
    info = struct.pack("qiiiii4x", 0, 16000, 1, ENCODINGS[encoding], 0, 0)
    file = ctypes.c_void_p(sndfile.sf_open(bytes(path), 0x20, ctypes.create_string_buffer(info)))
    if not file:
        pytest.skip("this libsndfile cannot write that format")
    sndfile.sf_write_double(file, RANDOM.uniform(-0.5, 0.5, frames).tobytes(), ctypes.c_int64(frames))
    sndfile.sf_close(file)


@pytest.mark.parametrize("encoding", ["wav", "svx", "voc", "flac", "vorbis", "mp3"])
def test_spectrogram_of_a_truncated_recording(lanework, tmp_path, encoding):
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    write_noise(whole, encoding)
    lanework("spectrogram", whole, "-o", tmp_path / "whole.png", "--width=100", "--height=100")
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size * 2 // 3])
    assert "truncated" in lanework("spectrogram", cut, "-o", tmp_path / "cut.png", status=1).stderr
    assert not (tmp_path / "cut.png").exists()


@pytest.mark.parametrize("encoding", ["vorbis", "opus"])
def test_ogg_is_whole_only_with_its_last_page(lanework, tmp_path, encoding):
    recording, picture = tmp_path / "recording", tmp_path / "a.png"
    write_noise(recording, encoding, 1000)
    lanework("spectrogram", recording, "-o", picture, "--width=100", "--height=100")
    write_noise(recording, encoding)
    recording.write_bytes(recording.read_bytes().rpartition(b"OggS")[0])
    assert "truncated" in lanework("spectrogram", recording, "-o", picture, status=1).stderr


@pytest.fixture
def piped(build_dir, tmp_path):
    """Gives a command's error for those bytes on standard input, which is empty after a success."""

    def run(command, data):
        target = tmp_path / ("piped.npy" if command == "fft" else "piped.png")
        words = [build_dir / "bin/lanework", command, "-", "-o", target]
        words += ["--width=100", "--height=100"] if command == "spectrogram" else []
        result = subprocess.run(words, input=data, capture_output=True, check=False, timeout=120)
        assert result.returncode == bool(result.stderr)
        assert target.exists() != bool(result.stderr)
        target.unlink(missing_ok=True)
        return result.stderr.decode()

    return run


def noise(tmp_path, encoding):
    write_noise(tmp_path / "noise", encoding, 1 << 15)
    return (tmp_path / "noise").read_bytes()


@pytest.mark.parametrize("command", ["fft", "spectrogram"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_truncated_recording_from_a_pipe(piped, tmp_path, command, encoding):
    whole = noise(tmp_path, encoding)
    assert not piped(command, whole)
    for size in (len(whole) * 2 // 3, len(whole) - 2):
        assert "truncated" in piped(command, whole[:size])


def test_a_wav_is_checked_whatever_else_it_holds(piped):
    whole = wav(RANDOM.integers(-30000, 30000, 1024))
    notes = (b"note" + struct.pack("<I", 4) + b"text") * 500
    assert "truncated" in piped("fft", whole[:36] + notes + whole[36:-1])
    for rest in (notes, bytes(5000), b"ID3\3\0\0\0\0\x08\0" + b"x" * 1024):
        assert not piped("fft", whole + rest)
    assert not piped("fft", whole[:40] + b"\xff" * 4 + whole[44:])
    assert "leaves out all from byte 1044" in piped("fft", whole[:40] + struct.pack("<I", 1000) + whole[44:])


@pytest.mark.parametrize(("encoding", "cause"), [("vorbis", "second recording"), ("mp3", "should have")])
def test_joined_recordings_do_not_lose_the_second(piped, tmp_path, encoding, cause):
    assert cause in piped("fft", 2 * noise(tmp_path, encoding))


@pytest.mark.parametrize("command", ["fft", "spectrogram"])
@pytest.mark.parametrize("encoding", ["flac", "mat4", "mat5", "nist", "voc", "sds"])
def test_a_second_header_shows_that_files_were_joined(piped, tmp_path, command, encoding):
    write_noise(tmp_path / "first", encoding, 1 << 16)
    first, second = (tmp_path / "first").read_bytes(), noise(tmp_path, encoding)
    assert ("leaves out all" if encoding == "sds" else "second recording") in piped(command, first + second)


@pytest.mark.parametrize("offset", [65520, 65528, 65532, 65536])
def test_a_second_flac_is_found_wherever_it_starts(piped, tmp_path, offset):
    write_noise(tmp_path / "short", "flac", 1000)
    short = (tmp_path / "short").read_bytes()
    assert f"header at byte {offset}" in piped("fft", short.ljust(offset, b"\0") + short)


@pytest.mark.parametrize("encoding", ["flac", "vorbis", "mp3"])
def test_a_hole_in_a_stream_is_not_skipped(piped, tmp_path, encoding):
    whole = noise(tmp_path, encoding)
    middle = len(whole) * 3 // 4
    assert "damaged" in piped("fft", whole[:middle] + bytes(600) + whole[middle + 600 :])


def test_what_is_no_recording_is_refused_from_a_pipe(piped):
    assert "cannot read it as audio" in piped("spectrogram", b"fLaC\0" * 99)
    assert "it holds no numbers" in piped("spectrogram", b"fLaC" * 99)


@pytest.mark.skipif(not shutil.which("clFFT-client"), reason="clfft-client is not installed")
@pytest.mark.parametrize("options", ["-x 95", "-x 8 -y 6 -o --inLayout 5 --outLayout 4 --double"])
def test_clfft_client(build_dir, options):
    environment = {**os.environ, "LD_LIBRARY_PATH": str(build_dir / "lib/clfft")}
    command = ["clFFT-client", "--cpu", *options.split()]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=True, timeout=120)
    assert "PASS" in result.stdout
