// The shadows of the solids that are not a part of every table. Each is taken as a rounded box.

const float BOX_SHADE_REACH = 40.0;

// The way to a point from the nearest of a box's core, both in the box's frame.
vec3 from_core(vec3 p, vec3 core) { return p - clamp(p, -core, core); }

// The share of the key light, and of the room's, that passes a box to p; and how open the crevice between is.
// centre.w is its opacity, and half_sides.w the radius of its edges.
vec3 past_box(vec4 centre, vec4 half_sides, vec4 turn, vec3 p) {
    vec3 core = half_sides.xyz - half_sides.w;
    vec3 from = unrotate(turn, p - centre.xyz), along = unrotate(turn, key_light.xyz);
    // A box is convex, so bisection finds where the ray comes nearest to it.
    float stride = 0.5 * length(half_sides.xyz), t = -dot(from, along);
    for (int i = 0; i < 7; i++) {
        t -= stride * sign(dot(from_core(from + t * along, core), along));
        stride *= 0.5;
    }
    t = max(t, 0.0);
    float blur = penumbra(t) + 0.3, miss = length(from_core(from + t * along, core)) - half_sides.w;
    // A ray that pierces the core is wholly blocked, however sharp the edges are.
    float key = smoothstep(-min(blur, half_sides.w), blur, miss);
    float gap = max(length(from_core(from, core)) - half_sides.w, 0.0);
    float near = 1.0 - min(gap / BOX_SHADE_REACH, 1.0);
    return mix(vec3(1.0), vec3(key, 1.0 - 0.6 * near * near * near, smoothstep(-1.5, 3.0, gap)), centre.w);
}

vec2 past_boxes(vec3 p) {
    vec2 light = vec2(1.0);
    for (int i = 0; i < int(room.z); i++) light *= past_box(boxes[3 * i], boxes[3 * i + 1], boxes[3 * i + 2], p).xy;
    return light;
}
