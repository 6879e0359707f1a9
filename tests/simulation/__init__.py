"""The real engine on a virtual clock, with a fake network, a failing disk and crashes."""
