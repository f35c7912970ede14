lw_add_pytest(examples test_examples.py)
