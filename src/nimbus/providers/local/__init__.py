"""The provider `local`: a GGUF model served by llama.cpp on this machine."""
