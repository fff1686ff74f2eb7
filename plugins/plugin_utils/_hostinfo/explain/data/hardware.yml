---
# Faults of the GPU itself, and of its links. ../README.md describes the fields.
format: 1
sources:
  xid: {cite: 'https://docs.nvidia.com/deploy/xid-errors/analyzing-xid-catalog.html, as leptonai/gpud mirrors it', checked: 2026-12-31}
signatures:
  - match: ['this pci i/o region assigned to your nvidia device is invalid', 'can.t find an irq for your nvidia card']
    causes: [no-pci-resources, gpu-unusable]
    source: https://github.com/kata-containers/kata-containers/issues/1142
  - match: ['(?:has )?fallen off the bus', 'gpu is lost', 'xid \(\S{1,24} 79\b', '\bxid:? 79\b', 'unable to determine the device handle for gpu(?! ?\S{1,20} not found)', 'nvidia \S{1,14} unable to change power state from d3\w{3,4} to d0']
    causes: [gpu-lost, gpu-missing, gpu-unusable]
    source: https://github.com/NVIDIA/open-gpu-kernel-modules/issues/259
  - match: ['xid \(\S{1,24}(?: gpu-i:\S{1,4})? (?:48|64|95|140|171|172)\b', 'uncorrectable ecc error', 'ecc_?uncorrectable', 'remapping failure occurred ?: yes']
    causes: [memory-fault]
    source: xid
  - match: ['row remapper: new row marked for remapping', 'remapped rows (?:\w{1,13} error : \d{1,5} ){2}pending : yes', 'pending page blacklist : yes']
    causes: [remap-pending]
    source: xid
  - match: ['xid \(\S{1,24}(?: gpu-i:\S{1,4})? (?:119|120)\b', 'waiting for rpc response from gpu\d{0,2} gsp']
    causes: [gsp-hang]
    source: xid
  - match: ['xid \(\S{1,24} (?:74|136|155|156)\b', 'xid \(\S{1,24} (?:14[4-9]|150), \S{1,40} fatal', 'sxid \(\S{1,24} \d{5}, fatal', 'detected nvswitch fatal error', 'uncorrectable nvlink error', 'over nvlink or a hardware error']
    causes: [nvlink-fault]
    source: xid
  - match: ['xid \(\S{1,24} 54\b']
    causes: [no-power]
    source: xid
  - match: ['xid \(\S{1,24}(?: gpu-i:\S{1,4})? (?:46|62|109|110|143|158)\b', 'gpu recovery action changed from \S{1,5} \([a-z0-9 ]{1,24}\) to 0x[1-9]', 'gpu requires reset', 'reset required : yes', 'unexpected wpr2 already up']
    causes: [gpu-fault]
    source: xid
  - match: ['rminitadapter failed', 'rm_init_adapter failed', 'failed to initialize the nvidia gpu at pci']
    causes: [gpu-not-started, needs-open, gpu-unusable]
    level: symptom
    source: https://github.com/NVIDIA/open-gpu-kernel-modules/issues/862

causes:
  - id: gpu-fault
    why: The GPU has stopped, and needs a reset.
    fix: End its jobs and run `sudo nvidia-smi -i INDEX -r`, or reboot. If it happens again with other programs, have the GPU serviced.
  - id: gpu-lost
    code: gpu-fault
    why: The GPU has dropped off the PCI bus, which points to power, heat or seating. Reinstalling software does not help.
    fix: Power the machine off and on. If it happens again, check the power supply, cables, risers and cooling, and try the GPU in another slot.
  - id: gpu-missing
    why: Programs see fewer GPUs than the machine has.
    fix: Compare `nvidia-smi -L` with `lspci -d 10de:`, and look for the missing GPU's address in `sudo dmesg`.
  - id: gpu-unusable
    code: no-gpu
    why: If this is the machine's only GPU, no program can use CUDA.
    fix: Check with `nvidia-smi -L` after the next boot.
  - id: gpu-not-started
    code: gpu-missing
    why: The GPU is on the bus, but the driver could not start it.
    fix: Power the machine off and on. If it stays, read the lines before this one in `sudo dmesg`, check the power cables, and turn on Above 4G Decoding in the BIOS.
  - id: no-pci-resources
    code: gpu-missing
    why: The BIOS or the hypervisor gave the GPU no address range or interrupt, so the driver cannot start it.
    fix: Turn on Above 4G Decoding in the BIOS. For a virtual machine, check its PCI passthrough settings.
  - id: memory-fault
    code: gpu-fault
    why: The GPU's memory has an error that ECC could not correct. This is a hardware fault.
    fix: End its jobs and run `sudo nvidia-smi -i INDEX -r`, or reboot. If it happens again, or `nvidia-smi -q` shows a remapping failure, have the GPU replaced.
  - id: remap-pending
    code: gpu-fault
    why: The GPU has marked a faulty part of its memory, and stops using that part only after a reset.
    fix: End its jobs and run `sudo nvidia-smi -i INDEX -r`, or reboot.
  - id: gsp-hang
    code: gpu-fault
    why: The GPU's firmware (GSP) has stopped answering the driver.
    fix: Reset the GPU (`sudo nvidia-smi -i INDEX -r`) or reboot. If it happens again, update the driver (`gpulab_driver_update`).
    installs_driver: true
  - id: nvlink-fault
    code: gpu-fault
    why: An NVLink or an NVSwitch has reported an error.
    fix: Look for Xid lines in `sudo dmesg`, and for inactive links in `nvidia-smi nvlink -s`. Reset the GPUs or reboot. If it happens again, have the machine serviced.
  - id: no-power
    code: gpu-fault
    why: The GPU's extra power is not connected.
    fix: Power the machine off, and check the GPU's power cables.
