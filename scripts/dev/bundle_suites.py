"""Build hook: ships suites/ and fixtures/ inside the wheel."""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleSuites(BuildHookInterface):
    def initialize(self, version, build_data):
        # An editable install reads them from the checkout, where a copy would go stale.
        if version != "editable":
            build_data["force_include"].update(suites="kubematrix/suites", fixtures="kubematrix/fixtures")
