#!/busybox sh
# PID 1 of the machine, until systemd takes over. The root is the host's, read-only, under systemd's files and a layer
# in memory.
trap '/busybox poweroff -f' EXIT
set -e
/busybox mkdir -p /bin /proc /host /systemd /layer /merged
/busybox --install -s /bin
export PATH=/bin
. /settings
for module in /modules/*; do insmod "$module"; done

share() { mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"; }
fresh() { mkdir -p "/merged$2"; mount -t "$1" ${3:+-o "$3"} "$1" "/merged$2"; }
share host /host ro,cache=loose
share systemd /systemd ro,cache=loose
mount -t tmpfs tmpfs /layer
mkdir /layer/upper /layer/work
mount -t overlay -o lowerdir=/systemd:/host,upperdir=/layer/upper,workdir=/layer/work overlay /merged
fresh proc /proc
fresh sysfs /sys
fresh cgroup2 /sys/fs/cgroup nsdelegate,memory_recursiveprot
fresh devtmpfs /dev
fresh devpts /dev/pts
fresh tmpfs /dev/shm
fresh tmpfs /run mode=755
fresh tmpfs "$cache/clusters" mode=700  # the host's clusters are none of ours
ln -s /proc/self/fd /merged/dev/fd
mkdir -p /merged/run/vm/exchange /merged/lib/modules
share exchange /merged/run/vm/exchange rw
share reports "/merged$reports" rw

# The kernel loads modules by this program. It lies outside /run, which clusters hide.
mount --bind "/host$modules" /merged/lib/modules
mkdir /merged/.vm
cp /busybox /merged/.vm/busybox
ln -s busybox /merged/.vm/modprobe
echo /.vm/modprobe > /merged/proc/sys/kernel/modprobe
mkdir -p /merged/etc/modprobe.d
cp /systemd/usr/lib/modprobe.d/* /merged/etc/modprobe.d/  # busybox reads no other folder
cp /command.sh /merged/.vm/

# systemd is to boot a machine, with none of the host's own units and mounts.
rm -rf /merged/.dockerenv /merged/etc/fstab /merged/etc/systemd/system
mkdir -p /merged/etc/systemd/system
cp /command.service /merged/etc/systemd/system/
exec /busybox switch_root /merged /usr/lib/systemd/systemd --unit=command.service
