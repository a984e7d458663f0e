"""Write the graphs that `elva.scoring.int8_encoder` runs. This needs `pip install onnx`."""

import importlib

from elva.scoring.int8_encoder import graph_file

HEADS = 12
SHAPES = ((768, 1e-5), (384, 1e-12))  # the width and the norms' epsilon, of RoBERTa and MiniLM

LAYER = """
<ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]>
layer (float[tokens, {width}] x) => (float[tokens, {width}] y, float[tokens, {inner}] neurons)
<int64[4] apart = {{-1, 3, {heads}, {head}}}, int64[2] together = {{-1, {width}}},
 int64[1] last = {{-1}}, float[1] one = {{1}}>
{{
    level = Mul(x, qkv_levelling)
    qkv = com.microsoft.DynamicQuantizeMatMul(level, qkv_weight, qkv_scale, "", qkv_bias)
    split = Reshape(qkv, apart)
    by_head = Transpose<perm = [1, 2, 0, 3]>(split)
    query, key, value = Split<axis = 0, num_outputs = 3>(by_head)
    scores = com.microsoft.FusedMatMul<transB = 1>(query, key)
    shares = Softmax(scores)
    heard = MatMul(shares, value)
    by_token = Transpose<perm = [0, 2, 1, 3]>(heard)
    joined = Reshape(by_token, together)
    mixed = com.microsoft.DynamicQuantizeMatMul(joined, mix_weight, mix_scale, "", mix_bias)
    added = Add(mixed, x)
    half = LayerNormalization<epsilon = {epsilon:.1e}>(added, first_gain, first_shift)

    level_half = Mul(half, up_levelling)
    up = com.microsoft.DynamicQuantizeMatMul(level_half, up_weight, up_scale, "", up_bias)
    neurons = com.microsoft.Gelu(up)
    # A few tokens fire hugely. Each gets its own scale, or the others would round to zero.
    loudest = ReduceMax(neurons, last)
    size = Max(loudest, one)
    shrunk = Div(neurons, size)
    small = com.microsoft.DynamicQuantizeMatMul(shrunk, down_weight, down_scale)
    restored = Mul(small, size)
    down = Add(restored, down_bias)
    whole = Add(down, half)
    y = LayerNormalization<epsilon = {epsilon:.1e}>(whole, second_gain, second_shift)
}}
"""


def main() -> None:
    onnx = importlib.import_module("onnx")
    for width, epsilon in SHAPES:
        inner = 4 * width
        sizes = {"width": width, "inner": inner, "heads": HEADS, "head": width // HEADS}
        model = onnx.parser.parse_model(LAYER.format(epsilon=epsilon, **sizes))
        vectors = "qkv_levelling up_levelling first_gain first_shift second_gain second_shift"
        shapes = {name: [width] for name in vectors.split()}
        matrices = {"qkv": [width, 3 * width], "mix": [width, width]}
        for name, shape in (matrices | {"up": [width, inner], "down": [inner, width]}).items():
            shapes |= {f"{name}_weight": shape, f"{name}_scale": shape[1:]}
            shapes[f"{name}_bias"] = shape[1:]
        for name, shape in shapes.items():
            # External: the graph holds no weights, and is given them as it loads.
            model.graph.initializer.add(
                name=name,
                dims=shape,
                data_type=onnx.TensorProto.INT8 if len(shape) == 2 else onnx.TensorProto.FLOAT,
                data_location=onnx.TensorProto.EXTERNAL,
                external_data=[{"key": "location", "value": name}],
            )
        graph_file(width, epsilon).write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
