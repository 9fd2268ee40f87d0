// What every pass shares. Lengths are millimetres; colours are linear until `to_display`.

layout(std140) uniform Frame {
    mat4 view_projection;
    vec4 eye;         // w: the angle that one pixel spans
    vec4 focus;       // its distance, and the width of the blur for each millimetre from it
    vec4 key_light;   // xyz: towards the key light; w: the tangent of its angular radius
    vec3 key_colour;  // this and the next two are as appearance/rooms.py has them
    vec3 ceiling;
    vec3 walls;
    vec3 level_light;  // on open, level ground
    vec3 board_albedo;
    vec3 floor_albedo;
    vec4 room;        // 1 if the key light is a window; how quickly light fades from the table; the count of boxes
    vec4 board;       // half its outline, its thickness, the floor's z
    vec4 dishes[4];   // the centre of each one's mouth, and the mouth's radius
    vec4 dish_bodies[4];  // an ellipsoid round each: its centre's depth, its radius, half its height; the heap's depth
    vec4 dish_axes[4];    // w: 1 for a bowl that is lifted
    vec4 boxes[3 * 12];   // for each other solid, the arguments of `past_box`
};

const vec3 CLOTH_ALBEDO = vec3(0.025, 0.11, 0.06);  // of the cloth under a drop
const float WIDEST_PENUMBRA = 14.0;

vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
vec3 unrotate(vec4 q, vec3 v) { return rotate(vec4(-q.xyz, q.w), v); }

// How wide a patch round p the lens blurs into one point.
float defocus(vec3 p) { return focus.y * abs((view_projection * vec4(p, 1.0)).w - focus.x); }

// The same in pixels, and at least 1.
float widening(vec3 p) { return length(vec2(1.0, defocus(p) / (eye.w * distance(p, eye.xyz)))); }

// Half the width of a shadow's soft edge, so far from what casts it. It grows ever more slowly, as under a
// light with a bright middle, so that a stone in flight keeps a shadow that tells its height.
float penumbra(float t) { return t * key_light.w / (1.0 + t * key_light.w / WIDEST_PENUMBRA); }

// A stone or a dish as a caster of shadows: an ellipsoid of revolution.
struct Occluder {
    vec3 centre;
    vec3 axis;
    float radius;
    float half_height;
};

// How much of a cone of rays from p it blocks. `spread` is the tangent of the cone's half angle.
float blocked(Occluder o, vec3 p, vec3 direction, float spread) {
    // Stretch space along the axis until it is a sphere, and find the ray's nearest point to that.
    float stretch = o.radius / o.half_height - 1.0;
    vec3 from = p - o.centre;
    from += o.axis * (stretch * dot(from, o.axis));
    vec3 along = direction + o.axis * (stretch * dot(direction, o.axis));
    float t = -dot(from, along) / dot(along, along);
    vec3 nearest = from + t * along;
    float miss = length(nearest) + 1e-4;
    // Back in true space: how far the outline is from the centre on that side, as the ray sees it.
    vec3 side = nearest / miss;
    side -= o.axis * (stretch / (1.0 + stretch) * dot(side, o.axis));
    float foreshortening = max(length(side - direction * dot(side, direction)), o.half_height / o.radius);
    float blur = max(t, 0.0) * spread + 0.05;
    float cover = 1.0 - smoothstep(-blur, blur, (miss - o.radius) * foreshortening);
    return cover * min(1.0, o.radius * o.radius / (blur * blur)) * smoothstep(-1.0, 0.5, t);
}

// How much of the diffuse light on a surface at p it takes away, fading to nothing at `reach` radii.
float shaded(Occluder o, vec3 p, vec3 normal, float reach) {
    vec3 to = o.centre - p;
    float height = dot(to, o.axis);
    vec3 across = to - height * o.axis;
    float rho = length(across) + 1e-4;
    // Light is blocked mostly by the nearest part, so aim between the centre and the near rim.
    to -= across * min(0.55 * o.radius / rho, 0.8);
    float size = mix(o.half_height, o.radius, 0.42);
    float d2 = dot(to, to);
    float facing = max(dot(normal, to) * inversesqrt(d2) * 0.9 + 0.1, 0.0);
    float fade = 1.0 - smoothstep(0.55 * reach, reach, rho / o.radius);
    return min(facing * size * size / (0.72 * d2 + 0.38 * size * size), 0.96) * fade;
}

// The share of the window's light, and of the room's, that passes an occluder to a level surface at p.
vec2 past(Occluder o, vec3 p) {
    return 1.0 - vec2(blocked(o, p, key_light.xyz, key_light.w), shaded(o, p, vec3(0.0, 0.0, 1.0), 2.4));
}

Occluder dish_occluder(int i) {
    vec3 axis = dish_axes[i].xyz;
    return Occluder(dishes[i].xyz - dish_bodies[i].x * axis, axis, dish_bodies[i].y, dish_bodies[i].z);
}

vec2 past_lifted_bowls(vec3 p) {
    vec2 light = vec2(1.0);
    for (int i = 0; i < 2; i++) light *= mix(vec2(1.0), past(dish_occluder(i), p), dish_axes[i].w);
    return light;
}

// The share of the window's light, and of the room's, that the board lets through to a point below its top.
vec2 past_board(vec3 p) {
    float key = 1.0;
    for (int i = 0; i < 6; i++) {
        float t = max(-board.z * float(i) / 5.0 - p.z, 0.0) / key_light.z;
        vec2 outside = abs(p.xy + t * key_light.xy) - board.xy;
        float blur = t * key_light.w * 1.3 + 0.3;
        vec2 covered = 1.0 - smoothstep(-blur, blur, outside);
        key = min(key, 1.0 - covered.x * covered.y);
    }
    // A wall hides the band of sky between its foot and its top.
    vec2 outside = abs(p.xy) - board.xy;
    float away = length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0);
    float top = max(-p.z, 0.01), foot = max(-board.z - p.z, 0.01);
    float wall = away > 0.0 ? top : foot;
    float hidden = 0.5 - 0.5 * away / length(vec2(away, wall));
    hidden *= 1.0 - 0.5 * smoothstep(-30.0, 30.0, min(outside.x, outside.y));
    return vec2(key, 1.0 - 0.92 * hidden * (1.0 - smoothstep(120.0, 330.0, away)));
}

// Likewise for a point inside a dish, which gets its light through the mouth.
vec2 through_mouth(vec3 p, vec4 mouth, vec3 axis) {
    vec3 across = p - mouth.xyz;
    float height = dot(across, axis), depth = max(-height, 0.0), rising = max(dot(key_light.xyz, axis), 0.05);
    across -= height * axis;
    float t = depth / rising, blur = min(t * key_light.w * 1.2, mouth.w) + 0.5;
    float key = 1.0 - smoothstep(-blur, blur, length(across + t * key_light.xyz - depth * axis) - mouth.w);
    float to_lip = max(mouth.w - length(across), 0.0) + 0.45 * mouth.w;
    vec2 open = vec2(mix(1.0, key, smoothstep(0.0, 2.0, depth)), to_lip * to_lip / (to_lip * to_lip + depth * depth));
    // A bowl that is tipped may turn its mouth from the light.
    return open * vec2(smoothstep(0.05, 0.4, rising), 0.85 + 0.15 * axis.z);
}
