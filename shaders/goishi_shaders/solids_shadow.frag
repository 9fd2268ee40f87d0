// The floor's light map before any stone: the shadows of the board, its legs and the dishes.

uniform vec3 map;
uniform vec3 legs;  // how far each stands from the centre, and its radius

in vec2 uv;

out vec4 open;

void main() {
    vec3 p = vec3((2.0 * uv - 1.0) * map.xy, map.z), up = vec3(0.0, 0.0, 1.0);
    vec2 light = past_board(p);
    // Hardly any light gets into the crevice where a table board meets the mat.
    vec2 outside = abs(p.xy) - board.xy;
    if (legs.z == 0.0) light *= 1.0 - 0.7 * exp(-0.3 * length(max(outside, 0.0)));
    for (int i = 0; i < 4; i++) {
        Occluder dish = dish_occluder(i);
        light *= past(dish, p);
        // No light gets under a foot.
        float foot = smoothstep(0.4, 0.85, distance(p.xy, dish.centre.xy) / dish.radius);
        light *= mix(foot, 1.0, smoothstep(0.0, 30.0, dish.centre.z - dish.half_height - map.z));
        vec2 leg = legs.xy * vec2(i % 2 * 2 - 1, i / 2 * 2 - 1);
        if (legs.z > 0.0) {
            light *= past(Occluder(vec3(leg, map.z + legs.z), up, legs.z, legs.z), p);
            light *= smoothstep(0.3, 0.7, distance(p.xy, leg) / legs.z);
        }
    }
    vec2 border = smoothstep(0.0, 0.04, min(uv, 1.0 - uv));
    open = vec4(mix(vec2(1.0), light, border.x * border.y), 1.0, 1.0);
}
