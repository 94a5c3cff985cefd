"""Datasets and runs on disk, as Parquet, JSON and safetensors."""
