# Written by tools/python_stubs.py.
# fmt: off
# ruff: noqa: E501
from collections.abc import Sequence
from typing import Any, Protocol

class _Array(Protocol):
    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...


__all__ = [
    "add",
    "addmm",
    "attention",
    "bmm",
    "cast",
    "clamp",
    "conv1d",
    "conv2d",
    "copy",
    "cos",
    "cross_entropy",
    "erf",
    "exp",
    "fp8_matmul",
    "gelu",
    "grouped_matmul",
    "grouped_quant_matmul",
    "layer_norm",
    "leaky_relu",
    "linear",
    "linear_chain",
    "linear_swiglu",
    "log",
    "log_softmax",
    "masked_matmul",
    "matmul",
    "matmul_nz",
    "max",
    "mla_attention",
    "mse_loss",
    "mul",
    "mx_matmul",
    "nc1hwc0_to_nchw",
    "nchw_to_nc1hwc0",
    "nd_to_nz",
    "nz_to_nd",
    "pack_int4",
    "packed_attention",
    "paged_attention",
    "pow",
    "quant_matmul",
    "quantize_fp8",
    "quantize_mx",
    "quantize_rows",
    "quantize_weights",
    "relu",
    "rms_norm",
    "rotary",
    "rsqrt",
    "scale",
    "sigmoid",
    "silu",
    "sin",
    "softmax",
    "sqrt",
    "sum",
    "tanh",
    "transpose",
]

def matmul(a: _Array, b: _Array, bias: _Array | None = ..., *, transpose_a: bool | None = ..., transpose_b: bool | None = ..., out_dtype: object = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """c = a @ b + bias, summed in float32 (int32 for int8); batches broadcast"""
def bmm(a: _Array, b: _Array, bias: _Array | None = ..., *, transpose_a: bool | None = ..., transpose_b: bool | None = ..., out_dtype: object = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """matmul of two batches of matrices"""
def grouped_matmul(a: _Array, b: _Array, group_sizes: _Array, bias: _Array | None = ..., *, transpose_a: bool | None = ..., transpose_b: bool | None = ..., out_dtype: object = ..., cumulative: bool | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """each group of a's rows @ its own b[g] + bias[g]; if b is a matrix, c[g] is the product over group g of K"""
def linear(x: _Array, w: _Array, bias: _Array | None = ..., activation: str | None = ..., *, residual: _Array | None = ..., row_scale: _Array | None = ..., column_scale: _Array | None = ..., negative_slope: float | None = ..., min: float | None = ..., max: float | None = ..., out_dtype: object = ..., return_preactivation: bool | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = activation(x @ w.T * row_scale * column_scale + bias) + residual"""
def addmm(d: _Array, a: _Array, b: _Array, *, beta: float | None = ..., alpha: float | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """c = beta * d + alpha * (a @ b); d broadcasts, and is not read if beta is 0"""
def linear_swiglu(x: _Array, w: _Array, bias: _Array | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = silu(gate) * up, where gate and up are the two halves of x @ w.T + bias"""
def masked_matmul(a: _Array, b: _Array, mask: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """c = a @ b where the mask is set, and 0 elsewhere; tiles with nothing set cost no product"""
def matmul_nz(a: _Array, b: _Array, *, to_nz: bool | None = ..., rows: int | None = ..., cols: int | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """c = a @ b, where b is in NZ as from nd_to_nz, and a and c may be"""
def linear_chain(x: _Array, w1: _Array, w2: _Array, bias1: _Array | None = ..., bias2: _Array | None = ..., *, activation: str | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = activation(x @ w1.T + bias1) @ w2.T + bias2, with the first result kept on the chip"""
def quant_matmul(x: _Array, w: _Array, weight_scale: _Array | None = ..., x_scale: _Array | None = ..., zero_point: _Array | None = ..., bias: _Array | None = ..., *, activation: str | None = ..., negative_slope: float | None = ..., min: float | None = ..., max: float | None = ..., quantize_x: bool | None = ..., out_dtype: object = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = activation((x * x_scale) @ ((w - zero_point) * weight_scale).T + bias); uint8 packs int4"""
def grouped_quant_matmul(x: _Array, w: _Array, group_sizes: _Array, weight_scale: _Array | None = ..., x_scale: _Array | None = ..., zero_point: _Array | None = ..., bias: _Array | None = ..., *, activation: str | None = ..., negative_slope: float | None = ..., min: float | None = ..., max: float | None = ..., quantize_x: bool | None = ..., out_dtype: object = ..., cumulative: bool | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """quant_matmul of each group of x's rows with its own w[g], scales and bias"""
def quantize_weights(w: _Array, bits: int | None = ..., group_size: int | None = ..., zero_point: bool | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """w as the integers, scales and perhaps zero points that quant_matmul takes"""
def pack_int4(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """values from -8 to 7 in pairs, the first of each in a byte's low half"""
def quantize_rows(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """x as int8 values that reach 127 in each row, and a float32 scale for each row"""
def fp8_matmul(x: _Array, w: _Array, weight_scale: _Array | None = ..., x_scale: _Array | None = ..., bias: _Array | None = ..., *, activation: str | None = ..., negative_slope: float | None = ..., min: float | None = ..., max: float | None = ..., format: str | None = ..., out_dtype: object = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = activation((x * x_scale) @ (w * weight_scale).T + bias), of 8-bit floats"""
def mx_matmul(x: _Array, w: _Array, weight_scale: _Array, x_scale: _Array, bias: _Array | None = ..., *, format: str | None = ..., out_dtype: object = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = x @ w.T + bias in an MX format: each 32 values along K have a scale"""
def quantize_fp8(x: _Array, format: str | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """x as 8-bit floats, and a float32 scale for each row"""
def quantize_mx(x: _Array, format: str | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """x as the values and block scales that mx_matmul takes"""
def attention(q: _Array, k: _Array, v: _Array, attn_mask: _Array | None = ..., is_causal: bool | None = ..., scale: float | None = ..., *, kv_lengths: _Array | None = ..., alibi_slopes: _Array | None = ..., window: int | Sequence[int] | None = ..., softcap: float | None = ..., return_lse: bool | None = ..., align_end: bool | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """out = softmax(q @ k.T * scale + attn_mask) @ v, for (batch, heads, tokens, dim)"""
def packed_attention(q: _Array, k: _Array, v: _Array, q_starts: _Array, k_starts: _Array, alibi_slopes: _Array | None = ..., *, is_causal: bool | None = ..., scale: float | None = ..., window: int | Sequence[int] | None = ..., softcap: float | None = ..., return_lse: bool | None = ..., align_end: bool | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """attention for sequences that lie end to end in (tokens, heads, dim)"""
def paged_attention(q: _Array, k_cache: _Array, v_cache: _Array, page_table: _Array, kv_lengths: _Array, q_starts: _Array | None = ..., alibi_slopes: _Array | None = ..., *, is_causal: bool | None = ..., scale: float | None = ..., window: int | Sequence[int] | None = ..., softcap: float | None = ..., return_lse: bool | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """attention to caches of (pages, tokens, heads, dim)"""
def mla_attention(q: _Array, kv_cache: _Array, page_table: _Array, kv_lengths: _Array, q_starts: _Array | None = ..., alibi_slopes: _Array | None = ..., *, is_causal: bool | None = ..., scale: float | None = ..., window: int | Sequence[int] | None = ..., softcap: float | None = ..., return_lse: bool | None = ..., value_dim: int | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """attention to one cache of (pages, tokens, dim), which all heads share as keys and values"""
def conv1d(x: _Array, w: _Array, bias: _Array | None = ..., stride: int | Sequence[int] | None = ..., padding: int | Sequence[int] | str | None = ..., dilation: int | Sequence[int] | None = ..., groups: int | None = ..., *, scale: _Array | None = ..., residual: _Array | None = ..., channels_last: bool | None = ..., out_dtype: object = ..., activation: str | None = ..., negative_slope: float | None = ..., min: float | None = ..., max: float | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = activation((w * x + bias) * scale + residual), for (batch, channels, width)"""
def conv2d(x: _Array, w: _Array, bias: _Array | None = ..., stride: int | Sequence[int] | None = ..., padding: int | Sequence[int] | str | None = ..., dilation: int | Sequence[int] | None = ..., groups: int | None = ..., *, scale: _Array | None = ..., residual: _Array | None = ..., channels_last: bool | None = ..., out_dtype: object = ..., activation: str | None = ..., negative_slope: float | None = ..., min: float | None = ..., max: float | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = activation((w * x + bias) * scale + residual), for (batch, channels, height, width)"""
def add(a: _Array, b: _Array, *, alpha: float | None = ..., activation: str | None = ..., negative_slope: float | None = ..., min: float | None = ..., max: float | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = activation(a + alpha * b)"""
def mul(a: _Array, b: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = a * b"""
def pow(a: _Array, b: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = a ** b"""
def scale(x: _Array, factor: float | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = x * factor"""
def cast(x: _Array, dtype: object = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """x, rounded to another floating-point type"""
def relu(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = max(x, 0)"""
def leaky_relu(x: _Array, negative_slope: float | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = x, or negative_slope * x below 0"""
def gelu(x: _Array, approximate: str | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = x * (1 + erf(x / sqrt(2))) / 2"""
def silu(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = x * sigmoid(x)"""
def sigmoid(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = 1 / (1 + exp(-x))"""
def tanh(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the hyperbolic tangent"""
def clamp(x: _Array, min: float | None = ..., max: float | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """x, brought within min and max"""
def exp(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = e ** x"""
def log(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the natural logarithm"""
def sqrt(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the square root"""
def rsqrt(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = 1 / sqrt(x)"""
def erf(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the error function"""
def sin(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the sine"""
def cos(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the cosine"""
def rotary(x: _Array, cos: _Array, sin: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = x * cos + concat(-second, first) * sin, where first and second are the halves of x's rows"""
def softmax(x: _Array, dim: int | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = exp(x) / sum(exp(x)) along a dimension"""
def log_softmax(x: _Array, dim: int | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """y = x - log(sum(exp(x))) along a dimension"""
def sum(x: _Array, dim: int | None = ..., keepdim: bool | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the sum along a dimension, in float32"""
def max(x: _Array, dim: int | None = ..., keepdim: bool | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the largest value along a dimension"""
def layer_norm(x: _Array, normalized_shape: int | Sequence[int] | None = ..., weight: _Array | None = ..., bias: _Array | None = ..., eps: float | None = ..., *, residual: _Array | None = ..., return_sum: bool | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = (s - mean(s)) / sqrt(var(s) + eps) * weight + bias, where s = x + residual"""
def rms_norm(x: _Array, normalized_shape: int | Sequence[int] | None = ..., weight: _Array | None = ..., eps: float | None = ..., *, residual: _Array | None = ..., return_sum: bool | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """y = s / sqrt(mean(s * s) + eps) * weight, where s = x + residual"""
def cross_entropy(x: _Array, labels: _Array, weight: _Array | None = ..., *, ignore_index: int | None = ..., reduction: str | None = ..., label_smoothing: float | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """loss = -log_softmax(x)[label], with the classes along dimension 1"""
def mse_loss(a: _Array, b: _Array, *, reduction: str | None = ..., target: str | None = ..., chip: str | None = ...) -> Any:
    """loss = (a - b) ** 2"""
def copy(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """a dense copy of x"""
def transpose(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """x with its last two dimensions exchanged, dense"""
def nd_to_nz(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """(..., rows, cols) to fractals (..., cols / C0, rows / 16, 16, C0), padded with zeros"""
def nz_to_nd(x: _Array, rows: int | None = ..., cols: int | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the reverse of nd_to_nz"""
def nchw_to_nc1hwc0(x: _Array, *, target: str | None = ..., chip: str | None = ...) -> Any:
    """(N, C, H, W) to (N, C / C0, H, W, C0), padded with zeros"""
def nc1hwc0_to_nchw(x: _Array, channels: int | None = ..., *, target: str | None = ..., chip: str | None = ...) -> Any:
    """the reverse of nchw_to_nc1hwc0"""
