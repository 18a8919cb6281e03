# Sets the machine up as a typical host is, and runs the command.
trap 'sync; /.vm/busybox poweroff -f' EXIT
set -e
busybox=/.vm/busybox
$busybox hostname vm
$busybox ip link set lo up
for module in ip_vs ip_vs_rr ip_vs_wrr ip_vs_sh nf_conntrack; do /.vm/modprobe $module; done
echo 16 > /proc/sys/vm/nr_hugepages

$busybox stty -F /dev/ttyS1 -onlcr
status=0
/bin/sh /run/vm/exchange/command < /dev/null > /dev/ttyS1 2>&1 || status=$?
$busybox stty -F /dev/ttyS1 -onlcr  # waits for the last output
echo $status > /run/vm/exchange/status
