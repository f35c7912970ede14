"""Runs OpenCV's operations on a UMat, and compares each with OpenCV's own code for the CPU. Arguments choose some."""

import sys

import cv2
import numpy as np
from timing import best_seconds

TURN = cv2.getRotationMatrix2D((960, 540), 10, 0.9)
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))

# Name: the input, the operation, and the mean difference that is allowed, since the two paths round differently.
OPERATIONS = {
    "GaussianBlur": ("colour", lambda image: cv2.GaussianBlur(image, (7, 7), 1.5), 0.5),
    "resize": ("colour", lambda image: cv2.resize(image, (1280, 720)), 0.5),
    "cvtColor": ("colour", lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2HSV), 0.1),
    "Sobel": ("grey", lambda image: cv2.Sobel(image, cv2.CV_32F, 1, 0), 1e-3),
    "warpAffine": ("colour", lambda image: cv2.warpAffine(image, TURN, (1920, 1080)), 0.5),
    "Canny": ("grey", lambda image: cv2.Canny(image, 20, 60), 0.5),
    "medianBlur": ("grey", lambda image: cv2.medianBlur(image, 5), 0),
    "bilateralFilter": ("grey", lambda image: cv2.bilateralFilter(image, 5, 30, 3), 0.5),
    "erode": ("grey", lambda image: cv2.erode(image, DISC), 0),
    "boxFilter": ("grey", lambda image: cv2.blur(image, (5, 5)), 0.5),
    "filter2D": ("float", lambda image: cv2.filter2D(image, -1, DISC / DISC.sum()), 1e-5),
    "pyrDown": ("colour", cv2.pyrDown, 0.5),
    "equalizeHist": ("grey", cv2.equalizeHist, 0.1),
    "integral": ("grey", cv2.integral, 0),
    "transpose": ("float", cv2.transpose, 0),
    "addWeighted": ("colour", lambda image: cv2.addWeighted(image, 0.3, image, 0.6, 4), 0.1),
    "exp": ("float", cv2.exp, 1e-5),
    "cornerHarris": ("float", lambda image: cv2.cornerHarris(image, 3, 3, 0.04), 1e-8),
    "dft": ("float", lambda image: cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE), 1e-7),
    "sumElems": ("grey", cv2.sumElems, 0),
    "minMaxLoc": ("float", lambda image: cv2.minMaxLoc(image)[:2], 0),
}


def pictures():
    colour = cv2.resize(np.random.default_rng(1).integers(0, 256, (135, 240, 3), np.uint8), (1920, 1080))
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    return {"colour": colour, "grey": grey, "float": np.float32(grey / 255)}


def on_host(result):
    return result.get() if isinstance(result, cv2.UMat) else result


def check(name, actual, expected):
    _, _, tolerance = OPERATIONS[name]
    difference = np.abs(np.float64(actual) - np.float64(expected)).mean()
    assert difference <= tolerance, f"{name} differs by {difference}"


def run_to_the_end(operation, image):
    result = operation(image)
    cv2.ocl.finish()
    return result


def measure(name, images):
    kind, operation, _ = OPERATIONS[name]
    on_device = cv2.UMat(images[kind])
    check(name, on_host(operation(on_device)), operation(images[kind]))
    print(f"OpenCV {name}, ms = {1e3 * best_seconds(lambda: run_to_the_end(operation, on_device))}")


if __name__ == "__main__":
    assert cv2.ocl.useOpenCL()
    images = pictures()
    for name in sys.argv[1:] or OPERATIONS:
        measure(name, images)
