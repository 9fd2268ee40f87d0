// Multiplied into a light map: the share of the key light and of the room's that gets past a rounded box.

uniform vec3 map;

in vec2 place;
flat in vec4 centre, half_sides, turn;

out vec4 open;

void main() {
    vec3 past = past_box(centre, half_sides, turn, vec3(place, map.z));
    open = vec4(past.xy, 1.0, past.z);
}
