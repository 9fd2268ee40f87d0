"""The hand that plays a move with physical stones. It knows no rules. Start at `move.py`.

A carried stone does not collide, so its path must be clear. Each thing that could be in its way has a remedy:

- Stones and solids that lie about: it rises above them all before it moves across.
- Another carried stone: each books its path, and the later one waits or goes higher.
- The others of a handful: each has a layer in which its straight path to the hand is clear.
- A stone that lies on it: that one leaves first, or this one is eased out, or that one is lifted off.
- A solid above it, such as a bowl's shoulder: it is eased out in short steps, turning as it must.
- A stone that has yet to leave its place: it waits high above, and the others pass underneath.
- A stone that still rocks: the carried stone does collide, for that stretch.
- The stones of an earlier move that is still being shown: that move is hurried to its end first.
"""
