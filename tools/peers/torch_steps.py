"""python -m peers.torch_steps BATCH MICRO_BATCH STEPS DEVICE: times PyTorch's training of the paper's model.

Its windows are already on the device, with their pseudoinverses. Prints seconds and CPU seconds a window.
"""

import sys
import time

import torch

from peers.torch_paper import PaperModel, Shape, chunked_kda, fla_kda

CHANNELS, REGIONS, SAMPLES = 64, 994, 500


def main(batch: int, micro_batch: int, steps: int, device: str) -> None:
    on_gpu = device == "cuda"
    torch.manual_seed(0)
    model = PaperModel(CHANNELS, REGIONS, Shape(recurrence=fla_kda if on_gpu else chunked_kda)).to(device)
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    gain = torch.randn(micro_batch, CHANNELS, REGIONS, device=device) / REGIONS**0.5
    activity = torch.randn(micro_batch, SAMPLES, REGIONS, device=device)
    inputs = (activity @ gain.mT, activity, gain, torch.linalg.pinv(gain))

    def step(parts: int) -> None:
        for _ in range(parts):
            with torch.autocast(device, torch.bfloat16, enabled=on_gpu):
                loss = model.losses(*inputs).sum() / parts
            loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        loss.item()

    step(1)
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(steps):
        step(batch // micro_batch)
    print((time.perf_counter() - wall) / (steps * batch), (time.process_time() - cpu) / (steps * batch))


main(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
