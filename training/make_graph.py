"""Write the multilingual model's graph for ONNX Runtime: python training/make_graph.py

The graph is a BERT encoder with 8-bit matrices. It holds no weights: `MultilingualModel` fills them
in, by the names that they have in the published safetensors file. Needs the `onnx` package.
"""

import onnx
from onnx import TensorProto, helper

from salticid.ml.models import GRAPH_FILE, WIDTH

LAYERS = 12
HEADS = 12
INNER_WIDTH = 1536
EPSILON = 1e-12
RUNTIME = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, domain: str = RUNTIME, **attributes) -> str:
        output = str(len(self.nodes))
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def weight(self, name: str, *shape: int, kind: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, dims=shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="given at run time")
        self.weights.append(tensor)
        return name

    def dense(self, name: str, source: str, inputs: int = WIDTH, outputs: int = WIDTH) -> str:
        matrix = self.weight(f"{name}.weight", inputs, outputs, kind=TensorProto.INT8)
        scale, bias = (self.weight(f"{name}.{part}", outputs) for part in ("scale", "bias"))
        return self.add("DynamicQuantizeMatMul", source, matrix, scale, "", bias)

    def normalize(self, name: str, source: str) -> str:
        weights = [self.weight(f"{name}.LayerNorm.{part}", WIDTH) for part in ("weight", "bias")]
        return self.add("LayerNormalization", source, *weights, domain="", epsilon=EPSILON)

    def output(self, name: str, source: str, residual: str, inputs: int) -> str:
        dense = self.dense(f"{name}.dense", source, inputs)
        return self.normalize(name, self.add("Add", dense, residual, domain=""))

    def layer(self, name: str, source: str) -> str:
        roles = ("query", "key", "value")
        projections = [self.dense(f"{name}.attention.self.{role}", source) for role in roles]
        attended = self.add("MultiHeadAttention", *projections, num_heads=HEADS)
        middle = self.output(f"{name}.attention.output", attended, source, WIDTH)
        inner = self.dense(f"{name}.intermediate.dense", middle, outputs=INNER_WIDTH)
        return self.output(f"{name}.output", self.add("Gelu", inner), middle, INNER_WIDTH)


def main() -> None:
    graph = Graph()
    state = graph.normalize("embeddings", "embedded")
    for layer in range(LAYERS):
        state = graph.layer(f"encoder.layer.{layer}", state)
    first, last = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", "tokens", WIDTH])
        for name in ("embedded", state)
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", [first], [last], graph.weights),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
        ir_version=8,
    )
    GRAPH_FILE.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
