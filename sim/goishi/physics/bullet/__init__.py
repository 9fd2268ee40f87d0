"""The `World` that pybullet simulates. Start at `world.py`; only `engine.py` calls pybullet.

A stone carries only the colliders that it needs, and its body is built anew when they change:

- on a cap, that cap's sphere, offset from the centre of mass;
- on the bevel, a disc grown by the bevel's radius, whose edge is exactly the torus;
- on a smooth rim, whichever of nineteen such discs fits it there;
- on a flat base that lies level, a ring of balls, so that it is struck all round at once;
- against stones, edges and walls, the hull of its sharp core, grown by the bevel's radius. That is true to
  0.003 mm at the rim and 0.015 mm on the caps, or in a dish to 0.02 and 0.05 mm.

It departs from the law of contact in these cases:

- There is no tangential restitution, and no blow is passed on, when a flat base lands level, or while over
  seven stones move in the dishes. Nor is a blow passed on through a wall with no tangential restitution.
- Rolling resistance grows with speed only on level ground.
- Stones of different frictions resist each other too much: by 1% for slate on clamshell, and 5% on glass.
- With over 28 materials in one world, a stone may meet a wall by another material's law as well as its own.
"""
