// A quad on a light map that covers one stone's shadows.

uniform vec3 map;  // half its extent, and the z of its ground

in vec2 corner;
in int stone;

out vec2 place;
flat out vec4 centre, axis, equator, turn, shape, rim;
flat out float opacity;
flat out float paleness;
flat out float spread;

void main() {
    Occluder o = stone_occluder(stone);
    centre = vec4(o.centre, o.radius);
    axis = vec4(o.axis, o.half_height);
    opacity = stone_texel(stone, STATE).x;
    float buried = 1.0 - exp(-stone_texel(stone, SURFACE).w / 7.0);
    equator = vec4(stone_texel(stone, CENTRE).xyz, buried);
    turn = stone_texel(stone, TURN);
    shape = stone_texel(stone, SHAPE);
    rim = stone_texel(stone, RIM);
    float t = max(o.centre.z - map.z, 0.0) / key_light.z;
    spread = penumbra(t + 1.0) / (t + 1.0);
    // A stone's own light is lost in a heap, and spreads out from one that is high.
    paleness = stone_texel(stone, ALBEDO).g * (1.0 - buried) * (1.0 - smoothstep(10.0, 40.0, t));
    vec2 thrown = o.centre.xy - t * key_light.xy;
    float reach = (o.radius + penumbra(t + o.radius)) / key_light.z;
    vec2 low = min(thrown - reach, o.centre.xy - 2.2 * o.radius);
    vec2 high = max(thrown + reach, o.centre.xy + 2.2 * o.radius);
    place = mix(low, high, 0.5 + 0.5 * corner);
    gl_Position = vec4(place / map.xy, 0.0, 1.0);
}
