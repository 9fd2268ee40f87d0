// Multiplied into a light map: the share of the key light and of the room's that gets past one stone.
// The third channel falls from 1 by as much of the room as a pale stone replaces with its own light.
// The fourth falls where little light of any kind gets in: round a point of contact, and under a heap.

uniform vec3 map;

in vec2 place;
flat in vec4 centre, axis;  // as an Occluder has them
flat in vec4 equator;       // its centre, and how buried the stone is, from 0 to 1
flat in vec4 turn, shape, rim;
flat in float opacity;
flat in float paleness;
flat in float spread;

out vec4 open;

void main() {
    Occluder o = Occluder(centre.xyz, axis.xyz, centre.w, axis.w);
    vec3 p = vec3(place, map.z);
    vec2 lost = vec2(blocked(o, p, key_light.xyz, spread), shaded(o, p, vec3(0.0, 0.0, 1.0), 2.2));
    vec4 near = surface_near(shape, rim, unrotate(turn, p - equator.xyz));
    float gap = near.w / (0.3 - 0.75 * min(rotate(turn, near.xyz).z, 0.0));  // an upright side closes in less
    // A pale stone lets some light through, and so narrows the dark.
    float closed = 1.0 - clamp(gap / 6.5, 0.0, 1.0);
    closed = mix(closed * closed, 1.0 - smoothstep(-0.2, 3.2, gap), min(1.2 * paleness, 1.0));
    float dark = max(closed, equator.w * lost.y);
    open = 1.0 - opacity * opacity * vec4(lost, paleness * mix(lost.y, lost.x, 0.25), dark);
}
