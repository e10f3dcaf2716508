"""How long frames may stay away, and what follows. In seconds, shortest first."""

#: Frames further apart cannot show a fall. A live camera is then taken to have stalled.
USEFUL_GAP_S = 0.3
#: The node's time goes on without frames, unless it waits for a backlog.
TICK_AFTER_S = 0.5
#: What comes next shows a change and not a motion, so the last window is judged as it is.
STOPPED_AFTER_S = 1.5
#: The rate is measured afresh, and counts as none until then.
OUTAGE_S = 2.5
#: A stalled camera's frames are still analysed this late, and the node's time waits for them.
CATCH_UP_S = 4.5
#: A connection without a byte is given up.
SILENCE_S = 5.0
#: From `STOPPED_AFTER_S` until `blind` is reported.
BLIND_AFTER_S = 8.0
