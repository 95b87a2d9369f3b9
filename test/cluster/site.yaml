executor: sge
queue: long.q
project: genomics
parallel_environment: smp
memory_resource: h_vmem
memory_per_slot: true
options: [-l, arch=lx-amd64]
max_jobs: 2000
grace: 3m
setup: |
  source /etc/profile.d/modules.sh
  export TMPDIR=/scratch/$USER
allow:
  folders: [/data/projects, /data/reference]
