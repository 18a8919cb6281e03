import argparse
import dataclasses

import pytest

from kubematrix.cli import COMMANDS, main
from kubematrix.cli.arguments import add_options, values
from kubematrix.options.flags import OPTIONS, names_a_cluster
from kubematrix.options.settings import resolve
from kubematrix.options.values import Options
from tests.compat import surface

EVERY_FLAG = (
    "--k8s-version=1.30..1.32,supported --k8s-version=v1.34.0 --k8s-backend=kind --k8s-context=a --k8s-image=b "
    "--k8s-allow-cluster-changes --k8s-node-image=c --k8s-binaries=d --k8s-mirror=none --k8s-timeout-scale=.00001 "
    "--k8s-behaviour=a/*,b --k8s-tag=Core --k8s-changed=1.30..1.34.1 "
    "--k8s-shard=2/3 --k8s-feature-gates=A=true,B=false --k8s-node-version=1.31 "
    "--k8s-component-flag=apiserver:a=b,c=d --k8s-component-flag=kubelet:v=4 --k8s-known=e --k8s-baseline=f --out=g "
    "--k8s-strict --k8s-keep --k8s-allow-long-waits --k8s-max-clusters=2 --k8s-timeout=9"
)


def parsed(words):
    add_options(parser := argparse.ArgumentParser(), OPTIONS)
    return Options.parse(values(parser.parse_args(words)))


def test_every_option_survives_the_way_to_a_child():
    assert [field.name for field in dataclasses.fields(Options)] == [option.key for option in OPTIONS]
    options = parsed(EVERY_FLAG.split())
    assert [key for key, value in vars(options).items() if value == getattr(Options(), key)] == []
    assert parsed(options.to_argv()) == options
    assert Options().to_argv() == []


@pytest.mark.parametrize("command", ["run", "check", "diff", "bisect", "upgrade", "report"])
def test_every_command_with_a_result_has_the_same_outputs(command):
    assert {"--json", "--markdown", "--html", "--out", "--k8s-report"} <= set(surface.command(command))


def test_the_table_of_options_names_real_commands():
    for option in OPTIONS:
        for command in option.commands.split():
            assert command in COMMANDS and option.flag in surface.command(command)


@pytest.mark.parametrize("command", [["run"], ["check", "pod.yaml"]])
def test_a_node_image_names_a_cluster(command, tmp_path, monkeypatch, capsys, empty_cache):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pod.yaml").write_text("{apiVersion: v1, kind: Pod}")
    assert names_a_cluster({"node_image": "a"}) and not names_a_cluster({"backend": "kind"})
    assert main([*command, "--k8s-node-image=example.test/node"]) in (2, 4)
    assert "the kind back end doesn't work here" in capsys.readouterr().err


def test_an_option_that_the_back_end_does_not_read_is_named(empty_cache, mirror):
    mirror.publish("1.34.1")
    settings, _ = resolve(
        parsed(["--k8s-version=1.34", "--k8s-backend=native", "--k8s-node-image=a", "--k8s-context=b"])
    )
    assert [note.partition(" was ignored")[0] for note in settings.notes] == ["--k8s-context", "--k8s-node-image"]
