"""The twin of GradientPerf.java for PyTorch's DistributedDataParallel on Gloo; `gradients` starts it."""
import contextlib
import statistics
import sys
import time

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

WARM_UP_STEPS = 3
STEPS, SIZES = int(sys.argv[1]), [int(size) for size in sys.argv[2].split(",")]


class Backward(torch.autograd.Function):
    """Computes nothing: autograd gets gradients that were made beforehand, and adds them to each .grad."""

    @staticmethod
    def forward(context, fresh, *parameters):
        context.fresh = fresh
        return torch.zeros(())

    @staticmethod
    def backward(context, _):
        return None, *context.fresh


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weights = torch.nn.ParameterList(torch.zeros(size) for size in SIZES)
        self.fresh = [torch.full((size,), dist.get_rank() + 1.0) for size in SIZES]

    def forward(self, _):
        return Backward.apply(self.fresh, *self.weights)


def step(model: DistributedDataParallel, synced: bool) -> float:
    model.zero_grad(set_to_none=False)
    with contextlib.nullcontext() if synced else model.no_sync():
        loss = model(None)
        dist.barrier()
        start = time.perf_counter()
        loss.backward()
        slowest = torch.tensor([time.perf_counter() - start], dtype=torch.float64)
    dist.all_reduce(slowest, dist.ReduceOp.MAX)
    return slowest.item()


def measure(views: bool, bucket_mib: int) -> None:
    model = DistributedDataParallel(Model(), gradient_as_bucket_view=views, bucket_cap_mb=bucket_mib)
    pairs = [(step(model, False), step(model, True)) for _ in range(WARM_UP_STEPS + STEPS)][WARM_UP_STEPS:]
    average = torch.tensor((dist.get_world_size() + 1) / 2)
    if not all(torch.allclose(weight.grad, average) for weight in model.parameters()):
        sys.exit("wrong average")
    for synced, seconds in enumerate(zip(*pairs)):
        if dist.get_rank() == 0:
            name = f"{'views' if views else 'copies'} of {bucket_mib} MiB buckets"
            print(f"{name},{synced},{statistics.median(seconds) * 1e6:.0f}", flush=True)


dist.init_process_group("gloo")
for setting in [(False, 25), (True, 25), (True, 4), (True, 100)]:
    measure(*setting)
dist.destroy_process_group()
