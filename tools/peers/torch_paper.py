"""The paper's model in PyTorch. It loads candle-train's weights; signals are [windows, time, features]."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Recurrence = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor], Tensor]
CHUNK = 16


def stepwise_kda(q: Tensor, k: Tensor, v: Tensor, g: Tensor, beta: Tensor) -> Tensor:
    """The definition. All are [windows, time, heads, size], but beta, which has no size."""
    state = q.new_zeros(q.shape[0], q.shape[2], q.shape[3], v.shape[3])
    outputs = []
    for qt, kt, vt, gt, bt in zip(*(x.unbind(1) for x in (q, k, v, g, beta)), strict=True):
        state = gt.exp()[..., None] * state
        error = vt - torch.einsum("bhk,bhkv->bhv", kt, state)
        state = state + torch.einsum("bhk,bhv->bhkv", bt[..., None] * kt, error)
        outputs.append(torch.einsum("bhk,bhkv->bhv", qt, state))
    return torch.stack(outputs, 1) / math.sqrt(q.shape[3])


def chunked_kda(q: Tensor, k: Tensor, v: Tensor, g: Tensor, beta: Tensor) -> Tensor:
    """The same by matrix products, which is the fast way in plain PyTorch."""
    time, size = q.shape[1], q.shape[3]
    q, k, v, g, beta = (
        F.pad(x, (0, 0, 0, 0, 0, -time % CHUNK)).unflatten(1, (-1, CHUNK)).permute(1, 0, 3, 2, 4).contiguous()
        for x in (q / math.sqrt(size), k, v, g, beta[..., None])
    )
    running = g.cumsum(-2)
    middle, last = running[..., CHUNK // 2, None, :].detach(), running[..., -1:, :]
    falling, rising = (running - middle).exp(), k * (middle - running).exp()
    key_overlaps = (beta * k * falling) @ rising.mT
    query_overlaps = ((q * falling) @ rising.mT).tril()
    identity = torch.eye(CHUNK, dtype=q.dtype, device=q.device)
    inverse = torch.linalg.solve_triangular(key_overlaps, identity, upper=False, unitriangular=True) * beta.mT
    decay = running.exp()
    state = q.new_zeros(*q.shape[1:3], size, size)
    outputs = []
    parts = (inverse @ v, inverse @ (k * decay), q * decay, query_overlaps, rising * (last - middle).exp(), last.exp())
    for written, erasers, queries, overlaps, keys, whole_decay in zip(*(x.unbind() for x in parts), strict=True):
        corrections = written - erasers @ state
        outputs.append(queries @ state + overlaps @ corrections)
        state = whole_decay.mT * state + keys.mT @ corrections
    return torch.cat(outputs, 2).transpose(1, 2)[:, :time]


def fla_kda(q: Tensor, k: Tensor, v: Tensor, g: Tensor, beta: Tensor) -> Tensor:
    """The Triton kernels of flash-linear-attention, which need a GPU, with its switches for speed."""
    from fla.ops.kda import chunk_kda

    return chunk_kda(q.to(v.dtype), k.to(v.dtype), v, g.float(), beta, safe_gate=True, disable_recompute=True)[0]


@dataclass(frozen=True)
class Shape:
    blocks: int = 2
    width: int = 480
    heads: int = 4
    head_size: int = 128
    attention_size: int = 128
    recurrence: Recurrence = chunked_kda


def weights(*shape: int) -> nn.Parameter:
    return nn.Parameter(0.02 * torch.randn(shape))


def constants(count: int, value: float) -> nn.Parameter:
    return nn.Parameter(torch.full((count,), value))


class Kda(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        inner, size = shape.heads * shape.head_size, shape.head_size
        self.shape = shape
        self.qkv, self.convolution = weights(3 * inner, shape.width), weights(4, 3 * inner)
        self.beta = weights(shape.heads, shape.width)
        self.decay_down, self.decay_up = weights(size, shape.width), weights(inner, size)
        self.decay_bias, self.log_decay_rate = constants(inner, -4.0), constants(shape.heads, 0.0)
        self.gate_down, self.gate_up = weights(size, shape.width), weights(inner, size)
        self.gate_bias, self.norm_gain = constants(inner, 0.0), constants(size, 1.0)
        self.output = weights(shape.width, inner)

    def forward(self, x: Tensor) -> Tensor:
        by_head = (self.shape.heads, -1)
        taps = self.convolution.T[:, None]
        convolved = F.conv1d(F.linear(x, self.qkv).mT, taps, padding=3, groups=len(taps))[..., :-3].mT
        q, k, v = F.silu(convolved).unflatten(-1, (3, *by_head)).unbind(2)
        q, k = (y * torch.rsqrt(y.square().sum(-1, keepdim=True) + 1e-6) for y in (q, k))
        decay = F.linear(F.linear(x, self.decay_down), self.decay_up, self.decay_bias).unflatten(-1, by_head)
        g = -5 * torch.sigmoid(self.log_decay_rate.exp()[:, None] * decay)
        mixed = self.shape.recurrence(q, k, v, g, F.linear(x, self.beta).sigmoid())
        gate = F.linear(F.linear(x, self.gate_down), self.gate_up, self.gate_bias).sigmoid()
        return F.linear(F.rms_norm(mixed, mixed.shape[-1:], self.norm_gain, 1e-5).flatten(2) * gate, self.output)


class GatedAttention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        size = shape.attention_size
        self.sizes = [2 * shape.width, 2 * shape.width, size]
        self.input, self.output = weights(sum(self.sizes), shape.width), weights(shape.width, 2 * shape.width)
        self.query_gain, self.query_bias = constants(size, 1.0), constants(size, 0.0)
        self.key_gain, self.key_bias = constants(size, 1.0), constants(size, 0.0)

    def forward(self, x: Tensor) -> Tensor:
        u, v, z = F.silu(F.linear(x, self.input)).split(self.sizes, -1)
        query = (z * self.query_gain + self.query_bias) / math.sqrt(z.shape[1] * z.shape[2])
        attention = F.relu(query @ (z * self.key_gain + self.key_bias).mT).square()
        return F.linear(u * (attention @ v), self.output)


class Block(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.kda, self.attention = Kda(shape), GatedAttention(shape)
        self.time_gain, self.time_bias = constants(shape.width, 1.0), constants(shape.width, 0.0)
        self.norm_gain = constants(shape.width, 1.0)

    def forward(self, x: Tensor) -> Tensor:
        centred = x - x.mean(1, keepdim=True)
        scale = torch.rsqrt(centred.square().mean(1, keepdim=True) + 1e-5) * self.time_gain
        x = x + self.kda(centred * scale + self.time_bias)
        return x + self.attention(F.rms_norm(x, x.shape[-1:], self.norm_gain, 1e-5))


class Backbone(nn.Module):
    def __init__(self, features: int, shape: Shape) -> None:
        super().__init__()
        self.input, self.output = weights(shape.width, features), weights(features, shape.width)
        for index in range(shape.blocks):
            self.add_module(f"block{index}", Block(shape))

    def forward(self, x: Tensor) -> Tensor:
        x = F.linear(x, self.input)
        for block in self.children():
            x = block(x)
        return F.linear(x, self.output)


class PaperModel(nn.Module):
    def __init__(self, channels: int, regions: int, shape: Shape) -> None:
        super().__init__()
        self.denoiser: nn.Module = Backbone(channels, shape)
        self.null_space_estimator: nn.Module = Backbone(regions, shape)

    def forward(self, eeg: Tensor, gain: Tensor, pseudoinverse: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The activity, the denoised EEG and the null-space part."""
        visible = self.denoiser(eeg) @ pseudoinverse.mT
        free = self.null_space_estimator(visible)
        hidden = free - free @ gain.mT @ pseudoinverse.mT
        return visible + hidden, visible @ gain.mT, hidden

    def losses(self, eeg: Tensor, activity: Tensor, gain: Tensor, pseudoinverse: Tensor) -> Tensor:
        clean = activity @ gain.mT
        targets = (activity, clean, activity - clean @ pseudoinverse.mT)
        return torch.stack([F.mse_loss(*pair) for pair in zip(self(eeg, gain, pseudoinverse), targets, strict=True)])
