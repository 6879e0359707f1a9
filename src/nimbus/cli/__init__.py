"""The command line. It talks to a server, and starts one only when none answers."""
