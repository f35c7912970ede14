lw_add_pytest(yardstick test_yardstick.py)
