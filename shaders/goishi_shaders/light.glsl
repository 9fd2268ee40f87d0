// The room: a tall paper window as the key light, a pale ceiling, dim walls, and light off the ground.

const vec3 KEY = vec3(1.0, 0.97, 0.93) * 0.86;
const vec3 SKY = vec3(0.95, 0.97, 1.0) * 0.40;
const vec3 WALLS = vec3(1.0, 0.93, 0.84) * 0.22;
const vec3 BOARD_ALBEDO = vec3(0.68, 0.42, 0.13);
const vec3 FLOOR_ALBEDO = vec3(0.23, 0.19, 0.1);

// The light pools on the table, and falls away into the room.
float pool(vec3 p) {
    vec2 off = (p.xy - 260.0 * key_light.xy) / (board.xy + 430.0);
    return 1.1 / (1.0 + 0.75 * dot(off, off));
}

// Diffuse light on a surface. `open` is the share of the key and of the room that reaches it.
vec3 diffuse_light(vec3 normal, vec2 open, vec3 ground, float wrap) {
    float facing = max((dot(normal, key_light.xyz) + wrap) / (1.0 + wrap), 0.0);
    float up = 0.5 + 0.5 * normal.z;
    return KEY * facing * open.x + mix(WALLS, SKY, up) * up * open.y + ground * (1.0 - up);
}

// The window as a mirror shows it, blurred by a rough surface without changing its total light.
float window_seen(vec3 direction, float blur) {
    vec3 across = normalize(vec3(-key_light.y, key_light.x, 0.0));
    float towards = dot(direction, key_light.xyz);
    vec2 at = vec2(dot(direction, across), dot(direction, cross(key_light.xyz, across))) / max(towards, 1e-3);
    vec2 size = key_light.w * vec2(1.3, 0.85);
    vec2 wide = sqrt(size * size + 0.6 * blur * blur);
    vec2 inside = 1.0 - smoothstep(-blur, blur, abs(at) - wide);
    float bar = 1.0 - 0.012 / (0.014 + blur * 0.5) * (1.0 - smoothstep(0.0, 0.014 + blur, abs(at.x)));
    return inside.x * inside.y * bar * size.x * size.y / (wide.x * wide.y) * step(0.0, towards);
}

vec3 mirrored(vec3 direction, float blur, vec2 open, vec3 ground) {
    // The window's radiance is its irradiance over its solid angle.
    float radiance = 3.14159 / (4.4 * key_light.w * key_light.w);
    vec3 room = mix(WALLS, SKY * 1.3, smoothstep(0.15 - blur, 0.75 + blur, direction.z)) * open.y;
    // A dim doorway behind Black gives upright surfaces something to reflect.
    float doorway = smoothstep(0.93 - 0.4 * blur, 0.97, dot(direction, vec3(0.42, -0.82, 0.39)));
    room += WALLS * (doorway * open.y * 5.0 / (1.0 + 9.0 * blur));
    vec3 above = room + KEY * (radiance * window_seen(direction, blur) * open.x);
    return mix(ground, above, smoothstep(-0.5 * blur, 0.5 * blur, direction.z));
}

// Schlick's approximation for a dielectric. A rough surface is less of a mirror at a grazing angle.
float reflectance(float cosine, float head_on, float blur) {
    float grazing = 1.0 - clamp(cosine, 0.0, 1.0), squared = grazing * grazing;
    return head_on + (1.0 / (1.0 + 3.5 * blur) - head_on) * squared * squared * grazing;
}

// Highlights roll off, and lose their colour as film's do.
vec3 to_display(vec3 light) {
    float peak = max(light.r, max(light.g, light.b)) + 1e-5;
    float cubed = peak * peak * peak;
    float mapped = peak * inversesqrt(sqrt(1.0 + cubed * peak));
    light = mix(light * (mapped / peak), vec3(mapped), cubed / (cubed + 9.0));
    // sRGB's curve, to within a fifth of a step above the deepest shadows.
    vec3 root = sqrt(light), fourth = sqrt(root);
    return max(0.585122 * root + 0.783140 * fourth - 0.368262 * sqrt(fourth), 0.0);
}

vec3 from_srgb(vec3 c) { return c * (c * (c * 0.305306 + 0.682171) + 0.012523); }
