lw_add_pytest(python_fft test_fft.py)
