// A quad on a light map that covers the shadows of one of the `boxes`.

uniform vec3 map;  // half its extent, and the z of its ground

in vec2 corner;

out vec2 place;
flat out vec4 centre, half_sides, turn;

void main() {
    centre = boxes[3 * gl_InstanceID];
    half_sides = boxes[3 * gl_InstanceID + 1];
    turn = boxes[3 * gl_InstanceID + 2];
    float t = max(centre.z - map.z, 0.0) / key_light.z, radius = length(half_sides.xyz);
    vec2 thrown = centre.xy - t * key_light.xy;
    float reach = (radius + WIDEST_PENUMBRA) / key_light.z;
    vec2 low = min(thrown - reach, centre.xy - radius - BOX_SHADE_REACH);
    vec2 high = max(thrown + reach, centre.xy + radius + BOX_SHADE_REACH);
    place = mix(low, high, 0.5 + 0.5 * corner);
    gl_Position = vec4(place / map.xy, 0.0, 1.0);
}
