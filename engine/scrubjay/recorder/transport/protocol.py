"""What the recorder and the process that writes the file agree on. It is not the file format.

They share a small mapped file, the journal: a header of 64-bit words, then a ring of slots. A slot
holds marshalled batches `(rows, changes, freed, messages)`. A batch is safe the moment it is
written, whatever then happens to the program.
"""

JOURNAL_FILE = "journal"
SETTINGS_FILE = "settings"
CHILD_PREFIX = "child-"  # A folder with a child process's journal. Its name ends in the process id.
MARSHAL_VERSION = 2  # The last without back-references, so that batches can be laid end to end.

HEADER_BYTES = 4096
SLOTS = 16
SLOT_BYTES = 1 << 17

# Words of the header.
STARTED = 0
SEALED = 1  # Slots that the recorder has filled.
TAKEN = 2  # Slots that the writer has emptied.
STOP = 3  # The writer asks the program to end.
WAITING = 4  # 0, or one of the two reasons below.
LET_GO = 5  # The writer has gone, and a child process is to go on unrecorded.
COUNTS = 8  # For each slot, the batches in it.
FRAGMENTS = COUNTS + SLOTS  # For each slot, its length if it is part of one oversized batch.

FOR_INPUT = 1
FOR_EVENTS = 2

LIMIT_STATUS = 124

# A step's row is four little-endian 32-bit numbers: site, frame, depth and thread.
ROW_BYTES = 16

# Frames, namespaces and objects alike are numbered lists of cells. A change to one is its number,
# the step's offset within its window, and then one of these:
#   nothing                       this is a frame's last step
#   a bool, or an int             whether it is stale, or its new length
#   position, cell                one cell
#   type, cells, length           the whole of it
#   start, stop, cells, length    a splice
WINDOW = 4096
LONGER = "longer"  # As a cell, with a length: the long text that is there has only grown or shrunk.
PARTLY_HIDDEN = "partly hidden"  # As a type's note: a base that is written in C holds more.

# Messages.
DEFINE = "define"  # table, index, row
OUTPUT = "output"  # last step, how many steps before it the line began, stream, text
INPUT = "input"  # bytes
NOTE = "note"  # last step, kind, data
UNSEEN = "unseen"  # number, the first step that may show it wrongly, the step that shows the change
UNCHECKED = "unchecked"  # the first step that has yet to be confirmed in hindsight, or None
FACT = "fact"  # name, value: about the run as a whole

# The cells of a frame that come before its variables.
RESULT, CALL_STEP, CALLER_STEP, LOCALS, FIRST_VARIABLE = range(5)
FRAME_TYPE = 0
NAMESPACE_TYPE = 1
