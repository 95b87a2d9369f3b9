# Runs tries one after another: claims each, starts its command and records how it ended. Needs bash 4.2 and Linux.
#
#   wrapper.sh local FOLDER                     takes records from standard input, and prints a line after each turn
#   wrapper.sh sge|slurm FOLDER MANIFEST PACK   takes this job's share of a manifest
#
# record.ts describes what it reads, and status-lines.ts what it writes. Commands are forked from this shell, so every
# name here starts with hw_ and none is exported.

hw_executor=$1 hw_folder=$2 hw_manifest=${3-} hw_pack=${4-}
hw_head='hw_name hw_length hw_seconds hw_checks'
[[ $hw_manifest ]] || hw_head="hw_turn $hw_head"
hw_rs=$'\036' hw_tab=$'\t'
TIMEFORMAT=${hw_rs}usage$hw_tab%3R$hw_tab%3U$hw_tab%3S

hw_main() {
  local boot host started
  read -r hw_grace_seconds <"$hw_folder/grace" || return
  read -r boot </proc/sys/kernel/random/boot_id
  read -r host </proc/sys/kernel/hostname
  read -r _ _ _ _ hw_group hw_session _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ started _ </proc/$$/stat
  hw_identity=$hw_executor$hw_tab$host$hw_tab$boot$hw_tab$$$hw_tab$started
  hw_bin=$hw_folder/bin
  [[ -x $hw_bin/hw && $hw_bin != *:* ]] || hw_copy_shims
  export PATH=$hw_bin:$PATH

  trap 'hw_interrupt TERM' TERM
  trap 'hw_interrupt USR2' USR2
  trap 'hw_interrupt XCPU' XCPU
  # Grid Engine announces a suspension with USR1. These are ignored and not trapped, because bash can lose the exit code
  # of a command that ends just as a trap fires.
  trap '' USR1 PIPE HUP

  case $hw_executor in
    sge) hw_take_share "$JOB_ID" . "${SGE_TASK_ID#undefined}" ;;
    slurm) hw_take_share "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}" _ "${SLURM_ARRAY_TASK_ID-}" ;;
  esac
  exec 2>/dev/null
  # Job control gives each command a process group, and leaves its signals at their defaults.
  set -m
}

hw_take_share() {
  local index=${3:-1}
  hw_job=$1${3:+$2$3}
  exec < <(sed -n "$(((index - 1) * hw_pack + 1)),$((index * hw_pack))p" "$hw_manifest")
}

# PATH cannot name a folder with a colon in it, and some mounts forbid running files. Containers see these folders too.
hw_copy_shims() {
  local place copy
  for place in /tmp /var/tmp /dev/shm; do
    copy=$(mktemp -d "$place/headwater-bin.XXXXXXXX") || continue
    if cp -R "$hw_bin/." "$copy" && [[ -x $copy/hw ]]; then
      hw_bin=$copy
      trap 'rm -r "$hw_bin"' EXIT
      return
    fi
    rm -r "$copy"
  done
}

# The command's exit code is never passed on: 99 and 100 mean something to Grid Engine.
hw_main && hw_serve; exit 0
