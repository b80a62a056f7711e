"""What the recorder and the process that writes the file agree on. It is not the file format.

They share a small mapped file, the journal: a header of 64-bit words, then a ring of slots. A slot
holds marshalled entries `(site, frame, depth, thread, operations)`, one for each step. An entry is
safe the moment it is written, so a segfault or a kill loses nothing.
"""

JOURNAL_FILE = "journal"
SETTINGS_FILE = "settings"
MARSHAL_VERSION = 2  # The last without back-references, so that entries can be laid end to end.

HEADER_BYTES = 4096
SLOTS = 16

# Words of the header.
STARTED = 0
SEALED = 1  # Slots that the recorder has filled.
TAKEN = 2  # Slots that the writer has emptied.
STOP = 3  # The writer asks the program to end.
WAITING = 4  # 0, or one of the two reasons below.
COUNTS = 8  # For each slot, the entries in it.
FRAGMENTS = COUNTS + SLOTS  # For each slot, its length if it is part of one oversized entry.

FOR_INPUT = 1
FOR_EVENTS = 2

NOT_A_STEP = -1  # The site of an entry that only carries operations.
LIMIT_STATUS = 124

# Operations. Frames, namespaces and objects alike are numbered lists of cells.
SET = 0  # number, position, cell
NEW = 1  # number, type, cells, length
SPLICE = 2  # number, start, stop, cells, length
STALE = 3  # number, whether it is
FREE = 4  # number
DEFINE = 5  # table, index, row
OUTPUT = 6  # step of the line, stream, text
INPUT = 7  # bytes
NOTE = 8  # kind, data
FACT = 9  # name, value: about the run as a whole

# The cells of a frame that come before its variables.
RESULT, CALL_STEP, CALLER_STEP, LOCALS, FIRST_VARIABLE = range(5)
FRAME_TYPE = 0
NAMESPACE_TYPE = 1
