"""Whether a folder is on this machine's own disks."""

from pathlib import Path

import psutil

_NETWORK_FILE_SYSTEMS = frozenset(
    "9p afpfs afs beegfs ceph cifs davfs gcsfuse glusterfs gpfs lustre nfs nfs4 rclone s3fs "
    "smb3 smbfs sshfs vboxsf webdav".split()
)


def network_file_system(folder: Path) -> str | None:
    """Its kind, or None for a local one."""
    if folder.drive.startswith("\\\\"):
        return "a Windows share"
    mounts = psutil.disk_partitions(all=True)
    above = [mount for mount in mounts if folder.is_relative_to(mount.mountpoint)]
    if not above:
        return None
    # Of two at one place, the later hides the earlier.
    nearest = max(reversed(above), key=lambda mount: len(mount.mountpoint))
    is_remote_drive = "remote" in nearest.opts.split(",")
    if is_remote_drive or nearest.fstype.removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS:
        return nearest.fstype
    return None
