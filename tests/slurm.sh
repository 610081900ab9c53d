#!/usr/bin/env bash
# Runs tests/on_slurm.py on a real one-node SLURM, in network and mount namespaces of its own.
# Needs root, Debian's slurmctld, slurmd, slurm-client, munge and iproute2, and the `slurm` extra.
set -euo pipefail
[ "${1:-}" = inside ] || exec unshare --net --mount "$0" inside

state=$(mktemp -d)
chmod 755 "$state"
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$state"' EXIT
ip link set lo up
# With no address but 127.0.0.1, SLURM's lookups fail.
ip address add 127.0.0.2/8 dev lo

mkdir "$state/etc"
cat >"$state/etc/slurm.conf" <<END
ClusterName=earwitness
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
SlurmdParameters=config_overrides
PartitionName=all Nodes=ALL Default=YES State=UP
END
# Snakemake's plugin removes SLURM_CONF from its jobs' environment.
mount --bind "$state/etc" /etc/slurm

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --seed-file "$state/munged.seed" 2>"$state/munged.log" &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
    $daemon -D >"$state/$daemon.log" 2>&1 &
    daemons+=($!)
done
timeout 60 bash -c 'until [ "$(sinfo -h -o %t)" = idle ]; do sleep 1; done' || { cat "$state"/*.log; exit 1; }

timeout --kill-after 10 1500 python -m pytest "$(dirname "$0")/on_slurm.py"
