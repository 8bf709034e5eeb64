"""Where a user's own ONNX classifier looks. `run.run_explanation` is the whole question."""
