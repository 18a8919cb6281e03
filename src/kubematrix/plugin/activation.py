"""Wires the plugin's parts together for this process: a worker, a controller, or a serial run."""

from typing import Any

import msgspec
import pytest

from kubematrix import backends
from kubematrix.model.deadlines import set_timeout_scale
from kubematrix.model.errors import MISTYPED, KubematrixError
from kubematrix.options.settings import Settings, resolve
from kubematrix.options.values import Options
from kubematrix.plugin import messages
from kubematrix.plugin.collection import Collection
from kubematrix.plugin.debugging import is_watched
from kubematrix.plugin.execution import Execution


def activate(config: pytest.Config, values: dict[str, Any]) -> None:
    if config.args_source != pytest.Config.ArgsSource.ARGS and (paths := config.getini("k8s_testpaths")):
        config.args[:] = [str(config.rootpath / path) for path in paths]
    try:
        if hasattr(config, "workerinput"):
            _activate_worker(config, config.workerinput[messages.WORKER_INPUT])
            return
        options = Options.parse(values)
        set_timeout_scale(options.timeout_scale)
        if config.option.collectonly:
            config.pluginmanager.register(Collection(*resolve(options)), "kubematrix-collection")
        else:
            _activate_controller(config, options)
    except KubematrixError as error:
        raise pytest.UsageError(str(error)) from None


def _activate_worker(config: pytest.Config, given: dict[str, Any]) -> None:
    from kubematrix.plugin.worker import Worker

    settings = msgspec.json.decode(given["settings"], type=Settings)
    set_timeout_scale(settings.backend_options.timeout_scale)
    backend = backends.named(settings.backend, settings.backend_options)
    lacks = given["lacks"] if given["site"] == messages.this_site() else None
    worker = Worker(given["channel"], backend)
    config.pluginmanager.register(Collection(settings, backend, lacks), "kubematrix-collection")
    config.pluginmanager.register(Execution(settings, worker.cluster_for))
    config.pluginmanager.register(worker)


def _activate_controller(config: pytest.Config, options: Options) -> None:
    from kubematrix.backends.cleaning import remove_abandoned
    from kubematrix.backends.pool import Pool
    from kubematrix.binaries import progress
    from kubematrix.plugin.cluster_manager import ClusterManager
    from kubematrix.plugin.collector import ResultCollector
    from kubematrix.plugin.controller import Controller
    from kubematrix.plugin.display import Display
    from kubematrix.plugin.distributed import Distributed
    from kubematrix.plugin.prompt import ControllersEnd
    from kubematrix.plugin.serial import Serial
    from kubematrix.report.folder import ReportFolder
    from kubematrix.report.inputs import load_baselines

    baselines = load_baselines(options.baseline)  # first, as it may be the report's own directory
    folder = ReportFolder(config.invocation_params.dir / (options.report or "reports"), baselines=baselines)
    config.add_cleanup(folder.reserve().close)
    # From here on the directory shows no earlier run's results, unless this one turns out to be a typo.
    try:
        folder.begin(reversibly=True)
        settings, backend = resolve(options)
        not_removed = remove_abandoned().failures
    except BaseException as error:
        was_written = (folder.path / "results.json").exists()
        folder.earlier.restore() if was_written and isinstance(error, MISTYPED) else folder.earlier.discard()
        raise
    display = Display(enabled=config.option.verbose == 0, live=not is_watched(config.option))
    progress.use(display)
    collector = ResultCollector(settings, folder, display)
    collector.results.notes += not_removed
    folder.write(collector.results)
    clusters = ClusterManager(settings, Pool(backend), collector)
    register = config.pluginmanager.register
    register(Controller(clusters, collector, display, baselines), "kubematrix-controller")
    if getattr(config.option, "dist", "no") != "no" and config.option.tx:
        register(Distributed(settings, clusters, backend.lacks(), ControllersEnd(config, display)))
    else:
        register(Collection(settings, backend), "kubematrix-collection")
        register(Execution(settings, clusters.wait_for))
        register(Serial(clusters))
