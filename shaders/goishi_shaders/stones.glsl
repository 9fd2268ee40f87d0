// The table of stones: one row of texels each, as graphics/instances.py lays it out.

uniform sampler2D stones;

vec4 stone_texel(int stone, int column) { return texelFetch(stones, ivec2(column, stone), 0); }

const int CENTRE = 0, AXIS = 1, TURN = 2, SHAPE = 3, ALBEDO = 4, SURFACE = 5, STATE = 6, RIM = 7;
const int LINES = 8, MOTTLE = 9, HEAP = 10, NEIGHBOURS = 11;
const float OVER_CLOTH = 1.0, OVER_GLASS = 2.0;

Occluder stone_occluder(int stone) {
    vec4 centre = stone_texel(stone, CENTRE), axis = stone_texel(stone, AXIS);
    // A lens is slimmer than the ellipsoid of the same width and height.
    float bulk = stone_texel(stone, ALBEDO).w;
    return Occluder(centre.xyz + bulk * axis.xyz, axis.xyz, centre.w, 0.92 * axis.w);
}
