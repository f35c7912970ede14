from pathlib import Path

import pytest


def run(client, script):
    client.run_script(script, OPENCV_OPENCL_DEVICE=":CPU:0", OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES="1")


def test_umat(client):
    run(client, "opencv_umat.py")


def test_umat_needs_no_variable_as_gpu(client):
    if client.name != "lanework":
        pytest.skip("the setting is Lanework's")
    program = Path(__file__).parent / "programs/opencv_umat.py"
    client.run("/usr/bin/python3", program, LANEWORK_AS_GPU="on", LANEWORK_GPU="off")


def test_dnn(client):
    run(client, "opencv_dnn.py")
