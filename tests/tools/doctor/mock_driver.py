"""Writes settings into a copy of the library that is built from mock_driver.c."""


def configure_mock(image, settings):
    lines = "".join(f"\n{key}={value}" for key, value in settings.items()).encode()
    start = image.index(b"MOCK SETTINGS") + len(b"MOCK SETTINGS")
    return image[:start] + lines + image[start + len(lines) :]
