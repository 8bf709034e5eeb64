"""Networks that turn a picture into a grid of tokens: DINOv2, or a user's own ONNX file.

ONNX Runtime, PyTorch and Hugging Face's client are imported on first use.
"""
