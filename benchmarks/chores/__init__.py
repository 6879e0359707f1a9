"""Everyday requests on a real model, judged by what is true afterwards."""
