---
# Errors of NCCL and torch.distributed. ../README.md describes the fields.
format: 1
sources:
  code: {cite: 'NVIDIA/nccl: the warnings in src/', checked: 2026-12-31}
  guide: {cite: 'NVIDIA/nccl: docs/userguide/source/troubleshooting/', checked: 2026-12-31}
signatures:
  - match: ['failed to bind nvlink sharp', 'transport/nvls\.cc:\d{1,4} nccl warn cuda failure']
    causes: [nvls]
    source: code
  - match: ['mnnvl \(cliquesize \d{1,3}\) is available but not']
    causes: [imex]
    source: code
  - match: ['duplicate gpu detected', 'multiple ranks are using the same gpu']
    causes: [shared-gpu]
    source: code
  - match: ['peer access is not supported between these two devices', 'p2p is disabled between nvlink connected gpus', 'support faster communication broadband via p2p']
    causes: [no-peer-access]
    source: https://github.com/NVIDIA/nccl/issues/631
  - match: ['call to ibv_(?:reg_mr|create_qp|create_cq)\w{0,8} failed']
    causes: [memlock]
    source: guide
  - match: ['call to ibv_modify_qp failed', 'net/ib ?: got completion (?:from peer|with error)']
    causes: [infiniband]
    source: guide
  - match: ['unlink shared memory /dev/shm/nccl\S{1,12} failed']
    causes: [ipc-removed]
    source: guide
  - match: ['no socket interface found', 'socket creation failed ?: address family not supported', 'is neither af_inet', 'socket\w{0,14}: connect(?:ing)? to \S{1,60} (?:failed|returned)', 'nccl warn connect to \S{1,60} failed', 'socketpollconnect to \S{1,60} failed']
    with: 'nccl'
    causes: [network-interface]
    level: symptom
    source: code
  - match: ['mismatched nccl version', 'nccl version mismatch with remote peer', 'invalid config blocking attribute value']
    causes: [other-nccl, library-shadowed]
    level: symptom
    source: https://github.com/vllm-project/vllm/issues/1726
  - match: ['undefined symbol: nccl']
    causes: [other-nccl, library-shadowed]
    source: https://github.com/rwth-i6/returnn/issues/1802
  - match: ['distributed package doesn.t have nccl']
    causes: [no-nccl, cpu-only-build]
    source: "pytorch: torch/distributed/distributed_c10d.py"
  - match: ['use_libuv was requested but pytorch was buil']
    causes: [no-libuv]
    source: "PyTorch, in public logs"
  - match: ['ncclinvalidusage', 'nccl error.{0,120}invalid usage']
    causes: [invalid-usage]
    level: hint
    source: https://github.com/TencentARC/GFPGAN/issues/154
  - match: ['watchdog caught collective operation timeout']
    causes: [collective-timeout]
    level: likeness
    source: https://github.com/NVIDIA/nccl/issues/2079
  - match: ['nccl(?:system|unhandledcuda|internal|remote)error', 'nccl (?:error|failure).{0,160}unhandled (?:system|cuda) error', 'remote process exited or there was a network error', 'nccl communicator was aborted', 'internal error - please report this issue to the nccl']
    causes: [nccl-failed]
    level: likeness
    source: guide
  - match: ['gloo connectfullmesh failed']
    causes: [gloo-interface]
    level: symptom
    source: "PyTorch, in public logs; vllm-project/vllm: docs/usage/troubleshooting.md"

causes:
  - id: nvls
    code: fabric-manager-mismatch
    why: NCCL cannot use the NVSwitches' multicast (NVLS). Fabric Manager or the switches are usually in a bad state.
    fix: To go on now, set NCCL_NVLS_ENABLE=0. To fix it, end all jobs, reset the GPUs and restart nvidia-fabricmanager, or reboot.
  - id: imex
    code: fabric-manager-mismatch
    why: NVLink between machines needs the IMEX service and one of its channels.
    fix: Check `systemctl status nvidia-imex` on every machine, and that the job can open /dev/nvidia-caps-imex-channels. NCCL_MNNVL_ENABLE=0 works without it.
  - id: shared-gpu
    code: failed
    why: Two processes of one job use the same GPU.
    fix: Start no more processes on a machine than `nvidia-smi -L` lists GPUs, and call `torch.cuda.set_device` with the local rank in each.
  - id: no-peer-access
    code: failed
    why: These GPUs cannot reach each other's memory directly (P2P).
    fix: Set NCCL_P2P_DISABLE=1, and NCCL_IB_DISABLE=1 if the message asks for it. If the GPUs should have P2P, turn off ACS or the IOMMU (VT-d) in the BIOS.
  - id: memlock
    code: failed
    why: InfiniBand could not pin memory, usually because the limit on locked memory is low.
    fix: "`ulimit -l` must show unlimited inside the job: set memlock in /etc/security/limits.conf, or start the container with `--ulimit memlock=-1`. NCCL_IB_DISABLE=1 works without InfiniBand."
  - id: infiniband
    code: failed
    why: The machines cannot reach each other over InfiniBand or RoCE.
    fix: Check the ports with `ibstat` and the path with `ib_write_bw`. For RoCE with an old NCCL, set NCCL_IB_GID_INDEX. NCCL_IB_DISABLE=1 works without InfiniBand.
  - id: ipc-removed
    code: failed
    why: systemd removed the job's shared memory when its user logged out.
    fix: Set RemoveIPC=no in /etc/systemd/logind.conf, and restart systemd-logind.
  - id: network-interface
    code: failed
    why: NCCL uses a network interface that does not exist or does not reach the other machines, or the other process has already ended.
    fix: On every machine, set NCCL_SOCKET_IFNAME to the interface that `ip address` shows for your network. Let the firewall pass TCP between them. Start a container with `--net host`.
  - id: other-nccl
    code: package-conflict
    why: The NCCL that is loaded is not the one that the framework needs. nvidia-nccl-cu11 and nvidia-nccl-cu12 write the same file, so one replaces the other.
    fix: Uninstall every nvidia-nccl package that `pip list` shows, and install the same framework release again, which brings the right one. Use the same on all machines.
  - id: no-nccl
    code: os-unsupported
    why: This PyTorch has no NCCL. The builds for Windows and macOS never have it.
    fix: Use `init_process_group("gloo")`, or run under Linux or WSL2.
  - id: no-libuv
    code: os-unsupported
    why: This PyTorch build, usually one for Windows, lacks libuv.
    fix: Set USE_LIBUV=0. If torchrun ignores that, start the script with plain `python`, or use WSL2.
  - id: collective-timeout
    code: failed
    why: One process did not join a collective operation. It has failed or is slow, or direct transfers between the GPUs hang.
    fix: Look for an earlier error in each rank's log. If it hangs from the first step, try NCCL_P2P_DISABLE=1; if that helps, turn off ACS or the IOMMU.
  - id: nccl-failed
    code: failed
    why: This line only says that NCCL failed. The usual causes are a small /dev/shm, the wrong network interface, P2P and an old driver.
    fix: Run again with NCCL_DEBUG=INFO, and give the first `NCCL WARN` line to `gpulab explain`.
  - id: invalid-usage
    code: failed
    why: NCCL refused the job's set-up. Most often, more processes were started than there are GPUs.
    fix: Start one process for each GPU in `nvidia-smi -L`. If that is so already, run with NCCL_DEBUG=WARN and give that line to `gpulab explain`.
  - id: gloo-interface
    code: failed
    why: Gloo uses a network interface that does not reach the other machines, often because the host's name resolves to 127.0.1.1.
    fix: On every machine, set GLOO_SOCKET_IFNAME and NCCL_SOCKET_IFNAME to the interface that `ip address` shows for your network.
