#!/bin/bash
# Usage: unshare --net bash with-cluster.sh PREFIX filetxt|slurmdbd COMMAND...
# Starts a one-node SLURM from the packages in PREFIX, runs COMMAND, and stops the daemons.
set -euo pipefail
prefix=$1
export SLURM_TEST_ACCOUNTING=$2
shift 2

# slurmdbd listens on every interface.
if ip -o link show up | grep -qv ': lo:'; then
  echo "Expected a network namespace with no interface but lo." >&2
  exit 1
fi
ip link set lo up
# getaddrinfo fails in SLURM if 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

state_directory=$(mktemp -d)
library_directory=$prefix/usr/lib/$(uname -m)-linux-gnu
export SLURM_CONF=$state_directory/slurm.conf
export LD_LIBRARY_PATH=$library_directory:$library_directory/slurm-wlm
export PATH=$prefix/usr/bin:$prefix/usr/sbin:$PATH
process_ids=()

start_daemon() {
  "$@" >"$state_directory/$1.log" 2>&1 </dev/null &
  process_ids=("$!" "${process_ids[@]}")
}
wait_until() {
  for _ in $(seq 300); do "$@" >/dev/null 2>&1 && return; sleep 0.2; done
  echo "Timeout after 60 s: $*" >&2
  tail -n 20 "$state_directory"/*.log >&2
  return 1
}
is_listening() { ss -Hltn "sport = :$1" | grep -q .; }
is_node_idle() { [ "$(sinfo -h -o %T)" = idle ]; }
stop_cluster() {
  if is_listening 6817; then scancel --user=root || true; wait_until is_node_idle || true; fi
  for process_id in "${process_ids[@]}"; do kill "$process_id" && wait "$process_id" || true; done
  rm -rf "$state_directory"
}
trap stop_cluster EXIT

munge_socket=$state_directory/munge.socket
common_settings="AuthType=auth/munge
AuthInfo=socket=$munge_socket
PluginDir=$library_directory/slurm-wlm
SlurmUser=root"
mkdir "$state_directory"/{state,spool}
cat >"$SLURM_CONF" <<CONF
$common_settings
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
PlugStackConfig=/dev/null
MailProg=/bin/true
StateSaveLocation=$state_directory/state
SlurmdSpoolDir=$state_directory/spool
SlurmctldPidFile=$state_directory/slurmctld.pid
SlurmdPidFile=$state_directory/slurmd.pid
SlurmdLogFile=$state_directory/slurmstepd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
JobCompType=jobcomp/filetxt
JobCompLoc=$state_directory/jobcomp.txt
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
KillWait=5
ReturnToService=2
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=16 RealMemory=16000
PartitionName=debug Nodes=ALL Default=YES MaxTime=60 State=UP
CONF
mungekey --create --keyfile="$state_directory/munge.key"
start_daemon munged -F --force --key-file="$state_directory/munge.key" --socket="$munge_socket" \
  --pid-file="$state_directory/munged.pid" --seed-file="$state_directory/munge.seed"
wait_until test -S "$munge_socket"

if [ "$SLURM_TEST_ACCOUNTING" = slurmdbd ]; then
  database_options=(--no-defaults --basedir="$prefix/usr" --datadir="$state_directory/database" --user=root)
  mariadb-install-db "${database_options[@]}" --skip-test-db >"$state_directory/install-db.log" 2>&1
  start_daemon mariadbd "${database_options[@]}" --socket="$state_directory/database.socket" --bind-address=127.0.0.1
  wait_until mariadb --no-defaults -S "$state_directory/database.socket" -e \
    "CREATE USER IF NOT EXISTS slurm@localhost IDENTIFIED BY 'test'; GRANT ALL ON slurm_acct_db.* TO slurm@localhost"
  install -m 600 /dev/stdin "$state_directory/slurmdbd.conf" <<CONF
$common_settings
DbdHost=localhost
PidFile=$state_directory/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=slurm
StoragePass=test
CONF
  cat >>"$SLURM_CONF" <<CONF
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePass=$munge_socket
AccountingStoreFlags=job_script
CONF
  start_daemon slurmdbd -D
  wait_until is_listening 6819
fi
start_daemon slurmctld -D
wait_until is_listening 6817
start_daemon slurmd -D -d "$prefix/usr/sbin/slurmstepd"
wait_until is_node_idle
"$@"
