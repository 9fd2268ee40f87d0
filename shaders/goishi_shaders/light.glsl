// The room: a window or a lamp as the key light, a lesser window, a pale ceiling, dim walls, and light off the ground.

const vec3 LESSER_WINDOW = vec3(0.56, -0.7, 0.443);  // behind Black

// The light pools on the table, or on a window's side of it, and falls away into the room.
float pool(vec3 p) {
    vec2 off = p.xy / (board.xy + 350.0) - (0.35 + 0.45 * room.x) * key_light.xy;
    float far = 0.25 / (0.6 + room.y);  // what the walls send back
    return far + (0.94 + 0.13 * room.x - far) / (1.0 + 1.3 * room.y * dot(off, off));
}

// Diffuse light on a surface. `open` is the share of the key and of the room that reaches it.
vec3 diffuse_light(vec3 normal, vec2 open, vec3 ground, float wrap) {
    float facing = max((dot(normal, key_light.xyz) + wrap) / (1.0 + wrap), 0.0);
    float up = 0.5 + 0.5 * normal.z;
    return key_colour * facing * open.x + mix(walls, ceiling, up) * up * open.y + ground * (1.0 - up);
}

// Light that has passed between the wood and the stones, from a light map's texel.
// A pale stone's underside sends most back on the side where the key light gets in beneath it.
vec3 bounced_light(vec4 past_stones) {
    float shade = 1.0 - 0.5 * (past_stones.r + past_stones.g), gap = 0.3 + past_stones.g;
    vec3 from_pale = vec3(0.58, 0.39, 0.21) * gap + vec3(0.35, 0.25, 0.1) * (past_stones.r * past_stones.r * min(gap, 0.8));
    return (vec3(0.16, 0.08, 0.045) * (shade * gap) + from_pale * (1.0 - past_stones.b)) * level_light;
}

// The share of all light that is left in the narrow gap round a point of contact.
// Under a pale stone red gets furthest in, so an amber glow surrounds the dark.
vec3 in_crevice(vec4 past_stones) {
    float open = past_stones.a, glow = open * (1.0 - open) * (1.0 - past_stones.b);
    return mix(vec3(0.08, 0.055, 0.04), vec3(1.0), open) + vec3(0.7, -0.1, -1.0) * glow;
}

// A window of six panes as a mirror shows it, blurred by a rough surface without changing its total light.
// `size` holds the tangents of half its width and height.
float window_seen(vec3 direction, vec3 towards, vec2 size, float blur) {
    vec3 across = normalize(vec3(-towards.y, towards.x, 0.0));
    float ahead = dot(direction, towards);
    vec2 at = vec2(dot(direction, across), dot(direction, cross(towards, across))) / max(ahead, 1e-3);
    vec2 wide = sqrt(size * size + 0.6 * blur * blur);
    vec2 inside = 1.0 - smoothstep(-blur, blur, abs(at) - wide);
    vec2 from_bar = abs(vec2(abs(at.x) - size.x / 3.0, at.y));
    inside *= 1.0 - room.x * 0.016 / (0.016 + 0.6 * blur) * max(1.0 - from_bar / (0.024 + blur), 0.0);
    float sky = 1.0 + 0.45 * clamp(at.y / wide.y, -1.0, 1.0);  // the upper panes show the sky
    return sky * inside.x * inside.y * size.x * size.y / (wide.x * wide.y) * step(0.0, ahead);
}

// The ceiling, the walls and the key light, as a mirror shows them.
vec3 overhead(vec3 direction, float blur, vec2 open) {
    vec2 size = key_light.w * vec2(0.9, 0.62);
    // The window's radiance is its irradiance over its solid angle.
    float window = window_seen(direction, key_light.xyz, size, blur) * 3.14159 / (3.6 * size.x * size.y);
    return mix(walls * 0.7, ceiling, smoothstep(0.15 - blur, 0.75 + blur, direction.z)) * open.y + key_colour * (window * open.x);
}

vec3 mirrored(vec3 direction, float blur, vec2 open, vec3 ground) {
    // The lesser window gives upright surfaces something to reflect.
    float lesser = window_seen(direction, LESSER_WINDOW, vec2(0.2, 0.3), blur);
    vec3 above = overhead(direction, blur, open) + ceiling * (11.0 * lesser * open.y);
    return mix(ground, above, smoothstep(-0.5 * blur, 0.5 * blur, direction.z));
}

// The light from p, blended near the board's far edge with what lies across it, when that is out of focus.
vec3 across_far_edge(vec3 light, vec3 p) {
    vec3 to = p - eye.xyz;
    vec2 exits = (board.xy - eye.xy * sign(to.xy)) / (abs(to.xy) + 1e-3);
    float share = max(min(exits.x, exits.y), 1e-3);  // of the way to p, at which the ray leaves the board's outline
    vec3 edge = eye.xyz + share * to;
    bool shows = all(lessThan(abs(edge.xy), board.xy + 1.0)) && (share < 1.0 || all(lessThan(abs(p.xy), board.xy + 1.0)));
    float blur = defocus(edge), range = length(to), miss = abs(edge.z) * length(to.xy) / range;
    float blend = max(1.0 - miss / (blur + 1e-3), 0.0) * smoothstep(0.7, 2.0, blur / (eye.w * share * range));
    return mix(light, (0.36 * board_albedo + 0.35 * floor_albedo) * level_light * pool(edge), shows ? blend * blend : 0.0);
}

// Schlick's approximation for a dielectric. A rough surface is less of a mirror at a grazing angle.
float reflectance(float cosine, float head_on, float blur) {
    float grazing = 1.0 - clamp(cosine, 0.0, 1.0), squared = grazing * grazing;
    return head_on + (1.0 / (1.0 + 3.5 * blur) - head_on) * squared * squared * grazing;
}

// As on film, shadows deepen and gain colour, and highlights roll off and lose theirs.
vec3 to_display(vec3 light) {
    light *= (light + 0.035) / (light + 0.06);
    float peak = max(light.r, max(light.g, light.b)) + 1e-5;
    float cubed = peak * peak * peak;
    float mapped = peak * inversesqrt(sqrt(1.0 + cubed * peak));
    light = mix(light * (mapped / peak), vec3(mapped), cubed / (cubed + 9.0));
    // sRGB's curve, to within a fifth of a step above the deepest shadows.
    vec3 root = sqrt(light), fourth = sqrt(root);
    return max(0.585122 * root + 0.783140 * fourth - 0.368262 * sqrt(fourth), 0.0);
}

vec3 from_srgb(vec3 c) { return c * (c * (c * 0.305306 + 0.682171) + 0.012523); }
