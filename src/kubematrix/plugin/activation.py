"""Wires the plugin's parts together for this process: a worker, a controller, or a serial run."""

from pathlib import Path
from typing import Any

import msgspec
import pytest

from kubematrix import backends
from kubematrix.model.deadlines import set_timeout_scale
from kubematrix.model.errors import KubematrixError
from kubematrix.plugin import messages
from kubematrix.plugin.collection import Collection
from kubematrix.plugin.execution import Execution
from kubematrix.plugin.settings import Settings, resolve, texts


def activate(config: pytest.Config, values: dict[str, Any]) -> None:
    if config.args_source != pytest.Config.ArgsSource.ARGS and (paths := config.getini("k8s_testpaths")):
        config.args[:] = [str(config.rootpath / path) for path in paths]
    try:
        if hasattr(config, "workerinput"):
            _activate_worker(config, config.workerinput[messages.WORKER_INPUT])
        elif config.option.collectonly:
            settings, backend = resolve(values)
            config.pluginmanager.register(Collection(settings, backend), "kubematrix-collection")
        else:
            _activate_controller(config, values)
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


def _activate_controller(config: pytest.Config, values: dict[str, Any]) -> None:
    from kubematrix.backends.cleaning import remove_abandoned
    from kubematrix.backends.pool import Pool
    from kubematrix.binaries import progress
    from kubematrix.plugin.controller import Controller
    from kubematrix.plugin.display import Display
    from kubematrix.plugin.distributed import Distributed
    from kubematrix.plugin.fleet import Fleet
    from kubematrix.plugin.ledger import Ledger
    from kubematrix.plugin.serial import Serial
    from kubematrix.report.folder import ReportFolder
    from kubematrix.report.inputs import load_baselines

    baselines = load_baselines([Path(path) for path in texts(values, "baseline")])  # it may be the report's own folder
    # From here on, whatever becomes of this run, the folder doesn't show an older one's results.
    folder = ReportFolder(config.invocation_params.dir / str(values["report"] or "reports"), baselines=baselines)
    folder.begin()
    settings, backend = resolve(values)
    display = Display(enabled=config.option.verbose == 0)
    progress.use(display)
    ledger = Ledger(settings, folder, display)
    ledger.results.notes += remove_abandoned().failures
    folder.write(ledger.results)
    fleet = Fleet(settings, Pool(backend), ledger)
    register = config.pluginmanager.register
    register(Controller(fleet, ledger, display, baselines), "kubematrix-controller")
    if getattr(config.option, "dist", "no") != "no" and config.option.tx:
        register(Distributed(settings, fleet, backend.lacks()))
    else:
        register(Collection(settings, backend), "kubematrix-collection")
        register(Execution(settings, fleet.wait_for))
        register(Serial(fleet))
