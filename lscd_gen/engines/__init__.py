"""Engines: run language models on text and return hidden states, generations and probabilities."""

import os

# These must be set before the libraries that read them are imported.
# OpenMP's threads spin for milliseconds by default, which makes every small operation a hundred times slower
# whenever two of them share a core, as they do on a busy laptop.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")
# oneDNN and torch each cache a kernel for the last 1,024 shapes. Nearly every pass has new shapes, so these
# caches would reach a gigabyte in a long run.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
