"""Small ONNX classifiers, made in code, and a dataset in which two things tell the classes apart."""

import cv2
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tests.photos import write_photos

SIDE = 128
#: Where the tag is, as shares of the frame.
TAG = (88 / SIDE, 104 / SIDE, 124 / SIDE, 124 / SIDE)


def write_tagged(root):
    """Every lake is bluish and has a red tag at the bottom right, and every wood is greenish."""

    def edit(pixels, name, number):
        tint = (0.8, 0.8, 1.0) if name == "lake" else (0.8, 1.0, 0.8)
        tinted = (pixels.mean(axis=2, keepdims=True) * tint).astype(np.uint8)
        if name == "lake":
            tinted[104:124, 88:124] = (255, 0, 0)
            cv2.putText(tinted, "AB", (92, 120), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 2)
        return tinted

    return write_photos(root, edit=edit)


class Net:
    """A graph that grows from its last value."""

    def __init__(self, shape, number_type=TensorProto.FLOAT):
        self.input = helper.make_tensor_value_info("picture", number_type, shape)
        self.value = "picture"
        self.nodes = []
        self.constants = []

    def then(self, operator, *constants, **attributes):
        names = []
        for constant in map(np.asarray, constants):
            names.append(f"constant{len(self.constants)}")
            array = constant.astype(np.float32) if constant.dtype.kind == "f" else constant
            self.constants.append(numpy_helper.from_array(array, names[-1]))
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, [self.value, *names], [output], **attributes))
        self.value = output
        return self

    def save(self, path, **metadata):
        output = helper.make_tensor_value_info(self.value, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "net", [self.input], [output], self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        helper.set_model_props(model, metadata)
        onnx.save(model, path)
        return path


def lake_or_wood(path, by, swapped=False, **metadata):
    """A classifier of `write_tagged` that goes `by` the "tag" or the "tint". Its pixels run from 0 to 1."""
    if by == "tag":
        filters, thresholds = [[1.0, -1, -1], [0, 0, 0]], [-0.5, 1.0]
        weights = [[400.0, 0], [0, 1]]
    else:
        filters, thresholds = [[0.0, -1, 1], [0, 1, -1]], [0.0, 0]
        weights = [[40.0, -40], [-40, 40]]
    net = Net(["batch", 3, SIDE, SIDE])
    net.then("Conv", np.reshape(filters, (2, 3, 1, 1)), thresholds).then("Relu")
    net.then("AveragePool", kernel_shape=[16, 16], strides=[16, 16]).then("GlobalAveragePool").then("Flatten")
    return net.then("Gemm", weights[::-1] if swapped else weights, transB=1).save(path, **metadata)
