pytest_plugins = ["kubematrix.plugin"]
