"""How much of each field of a turn is kept. Text is measured in UTF-8 bytes."""

MEMORY = 1200  # the running memory, and one stored fact
TASK = 4095  # also a memory query
PROVIDER = 15
MODEL = 39
SKILL = 23
NAME = 23
PROJECT = 24
SESSION_ID = 15
CATEGORY = 15
NOTE = 79
FILE_REF = 73
SCRATCH_ACTIVE = 240
SCRATCH_ITEM = 160

# Counts
JOBS = 6  # items of mem_write, mem_query, session_ops and spawn
ATTACHMENTS = 4
SCRATCH_ITEMS = 8  # in each tier
PENDING_SPAWNS = 12
IN_FLIGHT = 4
