---
# Faults of the GPU itself, and of its links. ../README.md describes the fields.
format: 1
signatures:
  - match: ['(?:has )?fallen off the bus', 'gpu is lost', 'xid \(pci:\S{1,20} 79\b', 'unable to determine the device handle for gpu(?! ?\S{1,20} not found)', 'this pci i/o region assigned to your nvidia device is invalid', 'gpu requires reset']
    causes: [gpu-lost]
    source: https://github.com/NVIDIA/open-gpu-kernel-modules/issues/259
  - match: ['rminitadapter failed', 'rm_init_adapter failed']
    causes: [gpu-lost, needs-open, driver-not-loaded]
    level: symptom
    source: https://github.com/NVIDIA/open-gpu-kernel-modules/issues/862

causes:
  - id: gpu-lost
    code: no-gpu
    why: The GPU has dropped off the PCI bus or failed to start, which points to power, heat, seating or firmware settings.
    fix: Power the machine off and on. If it happens again, check cables, risers and cooling, and turn on Above 4G Decoding.
