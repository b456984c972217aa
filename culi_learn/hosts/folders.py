"""Where each host keeps its files."""

from culi_learn.hosts import registry

HOST_NAMES = {host.name: host.title for host in registry.hosts()}


def config_folder(host: str) -> str:
    return registry.get(host).config_folder
