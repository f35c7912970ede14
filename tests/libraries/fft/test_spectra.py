"""Spectra with frequencies from `lanework fft`, and the inputs, axes and outputs of `lanework spectrogram`."""

import io

import numpy as np
import pytest
import scipy.signal
from test_commands import brightness, npy, wav

TIME = np.arange(16) / 8
SIGNAL = 1 + 3 * np.cos(2 * np.pi * 2 * TIME + 0.5) + 0.25 * np.cos(2 * np.pi * 4 * TIME)


@pytest.fixture
def spectrum(lanework, tmp_path):
    """Gives the rows; or with a status, the complaint."""

    def run(data, *options, status=0):
        (tmp_path / "input").write_bytes(data.encode() if isinstance(data, str) else data)
        result = lanework("fft", tmp_path / "input", "-o", "-", "--spectrum", *options, status=status)
        if status:
            return result.stderr
        assert result.stdout.startswith("frequency,magnitude") and not result.stderr
        return np.loadtxt(io.StringIO(result.stdout), delimiter=",", skiprows=1, ndmin=2)

    return run


def table(header, times, separator=","):
    return (
        header + "\n" + "".join(f"{time}{separator}{value:.12f}\n" for time, value in zip(times, SIGNAL, strict=True))
    )


def check(rows):
    assert rows[:, 0] == pytest.approx(np.arange(9) / 2)
    assert rows[:, 1] == pytest.approx([1, 0, 0, 0, 3, 0, 0, 0, 0.25], abs=1e-9)
    assert rows[4, 2] == pytest.approx(0.5)


def clock(start, seconds):
    return str(np.datetime64(start) + np.timedelta64(int(1000 * seconds), "ms"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (table("time,volts", TIME + 7), ""),
        (table("Time (ms),volts", 1000 * TIME), ""),
        (table("t_us,volts", 1e6 * TIME), "--column volts"),
        (table("Run 4\n\nZeit;U\nms;V", 1000 * TIME, ";").replace(".", ","), ""),
        (table("when,volts", TIME), "--time when"),
        (table("# no names", TIME), "--time 1 --column 2"),
        (table("at,volts", [clock("2024-02-29T23:59:59", time) + "+01:00" for time in TIME]), ""),
        (table("at,volts", [clock("2024-02-29T23:59:59", time)[11:] for time in TIME]), ""),
        (
            table("at,volts", [f"3/14/2024 {'12:59:59' if t < 1 else '1:00:00'}{f'{t % 1:.3f}'[1:]} PM" for t in TIME]),
            "",
        ),
        (
            table(
                "at,volts",
                [f"{'31/01/2024 23:59:59' if t < 1 else '01/02/2024 0:00:00'}{f'{t % 1:.3f}'[1:]}" for t in TIME],
            ),
            "",
        ),
        (table("at,volts", [f"5 Mar 2024 12:00:{time:06.3f}" for time in TIME]), ""),
        (table("timestamp (ms),volts", 1.7e12 + 1000 * TIME), ""),
        (table("time,volts", TIME**2), "--rate 8"),
    ],
)
def test_the_rate_comes_from_the_times(spectrum, text, options):
    check(spectrum(text, *options.split()))


def test_other_sources_of_the_rate(spectrum):
    check(spectrum(npy(SIGNAL), "--rate=8"))
    rows = spectrum(wav(16384 * np.sin(2 * np.pi * 1000 * np.arange(80) / 8000)))
    assert rows[rows[:, 1].argmax()] == pytest.approx([1000, 0.5, -np.pi / 2], abs=1e-3)


@pytest.mark.parametrize("window", ["hann", "hamming", "blackman", "flattop"])
@pytest.mark.parametrize("length", [4, 15])
def test_windows_are_scipys(spectrum, window, length):
    channels = np.random.default_rng(1).standard_normal((length, 2))
    rows = spectrum(npy(channels), "--rate=3", "--window", window)
    taper = scipy.signal.get_window(window, length)
    expected = np.fft.rfft(channels * taper[:, None], axis=0) / taper.sum()
    expected[1 : (length + 1) // 2] *= 2
    assert rows[:, 0] == pytest.approx(np.fft.rfftfreq(length, 1 / 3))
    assert rows[:, 1::2] * np.exp(1j * rows[:, 2::2]) == pytest.approx(expected)


@pytest.mark.parametrize("length", [5, 8])
def test_a_complex_signal_has_negative_frequencies(spectrum, length):
    rows = spectrum(npy(2 * np.exp(-2j * np.pi * np.arange(length) / length)), "--rate", length)
    assert list(rows[:, 0]) == list(range(-(length // 2), (length + 1) // 2))
    assert rows[:, 1] == pytest.approx(2.0 * (rows[:, 0] == -1), abs=1e-9)


@pytest.mark.parametrize(
    ("data", "options", "status", "cause"),
    [
        (table("time,volts", TIME + (TIME > 1) / 8), "", 1, "line 11 comes 0.25 s after the one before"),
        (table("time,volts", np.cumsum(np.where(TIME < 1, 1, 1.6))), "", 1, "drifted"),
        (table("time,volts", -TIME), "", 1, "even steps"),
        ("date,volts\n01/01/2024,1\n01/02/2024,2\n01/03/2024,3\n", "", 1, "either the day or the month"),
        (table("date,volts", 45356 + TIME), "", 1, "may count days"),
        (table("timestamp,volts", 1.7e12 + TIME), "", 1, "may count days"),
        ("time,volts\n10:00,1.5\n10:01,2\n", "", 1, "'10:00' is no time"),
        ("time,volts\n0,1.5\n1,nan\n2,inf\n", "", 1, "line 3 has NaN, the first of 2 values"),
        (npy(np.array([[1, 2], [3, np.inf]])), "--rate 1", 1, "element [1, 1] is an infinity"),
        (npy(np.ones((2, 50))), "--rate 1", 1, "transposed"),
        (npy(SIGNAL), "", 1, "give --rate"),
        (npy(SIGNAL), "--time 1", 1, "--time is for tables"),
        ("time,volts\n0,1.5\n", "", 1, "one time gives no rate"),
        ("1.5\n2\n", "--time 1", 1, "no column but that of the times"),
        ("time,volts\n0,\n1,\n", "--rate 1", 1, "no column but that of the times"),
        ("1", "--rate 0", 2, "--rate takes"),
        ("1", "--window triangle", 2, "'triangle'"),
        ("1", "--inverse", 2, "neither --inverse"),
    ],
)
def test_what_has_no_spectrum(spectrum, data, options, status, cause):
    assert cause in spectrum(data, *options.split(), status=status)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        (table("time,volts", TIME), 0, "column 1, 'time', holds times"),
        (table("x,volts", TIME), 0, "give --time 1"),
        ("at,volts\n10:00:00,1.5\n10:00:01,2\n", 1, "that column holds times"),
        ("1.5\nnan\n", 0, "line 2 has NaN"),
    ],
)
def test_a_plain_transform_tells_of_times_and_nans(lanework, text, status, words):
    assert words in lanework("fft", "-", "-o", "-", input=text, status=status).stderr


TONES = sum(np.sin(2 * np.pi * hertz * np.arange(8000) / 8000) for hertz in (125, 2000))


@pytest.mark.parametrize(
    ("options", "rows"),
    [("--from 1000 --to 3000", [50]), ("--log --from 62.5", [16, 83]), ("--to 500", [25])],
)
def test_a_spectrograms_axis(lanework, tmp_path, options, rows):
    np.save(tmp_path / "a.npy", TONES)
    sizes = "--rate=8000 --width=100 --height=100 --range=3 --window=2048".split()
    lanework("spectrogram", "a.npy", "-o", "a.png", *sizes, *options.split(), cwd=tmp_path)
    lit = np.flatnonzero(brightness(tmp_path / "a.png")[40:140, 160][::-1] > 100)
    assert all(min(abs(lit - row)) <= 1 for row in rows) and all(min(abs(row - np.array(rows))) <= 2 for row in lit)


def test_a_spectrogram_of_a_table_as_numbers(lanework, tmp_path):
    text = "time,volts\n" + "".join(f"{i / 8000},{value / 10}\n" for i, value in enumerate(TONES))
    for name in "a.npy", "a.csv":
        lanework("spectrogram", "-", "-o", tmp_path / name, "--window=256", "--from=1900", "--to=2100", input=text)
    levels = np.load(tmp_path / "a.npy")
    np.testing.assert_array_equal(levels, np.loadtxt(tmp_path / "a.csv", delimiter=","))
    assert levels[0, 1:] == pytest.approx(2000 + 31.25 * np.arange(-3, 4))
    assert levels[1:, 0] == pytest.approx((np.arange(125) + 0.5) * 64 / 8000)
    assert levels[3:-3, 4] == pytest.approx(-20, abs=1e-3)


@pytest.mark.parametrize(
    ("values", "options", "status", "cause"),
    [
        (TONES, "", 1, "give --rate"),
        (TONES, "--rate=8000 --from=5000", 1, "reach 4000 Hz"),
        (TONES * 1j, "--rate=1", 1, "real numbers"),
        (np.array([1, np.nan]), "--rate=1", 1, "element [1] is NaN"),
        (TONES, "--from=2 --to=1", 2, "the lower"),
        (TONES, "--log --from=0", 2, "cannot start at 0"),
    ],
)
def test_what_has_no_spectrogram(lanework, tmp_path, values, options, status, cause):
    np.save(tmp_path / "a.npy", values)
    assert (
        cause in lanework("spectrogram", "a.npy", "-o", "a.png", *options.split(), cwd=tmp_path, status=status).stderr
    )
    assert not (tmp_path / "a.png").exists()
