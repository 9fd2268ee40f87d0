// The mats: their rushes, and the cloth that binds them.

uniform sampler2D weave;  // alpha: how steeply its surface falls along x
uniform vec3 tint;
uniform sampler2D floor_light;
uniform vec3 floor_map;

centroid in vec3 p;
centroid in vec3 smooth_normal;
in vec2 uv;

out vec4 colour;

void main() {
    vec4 open = textureLod(floor_light, 0.5 + 0.5 * p.xy / floor_map.xy, 0.0);
    vec4 woven = texture(weave, uv, log2(widening(p)) - 0.6);
    // The relief shows in the window's light, and flattens in shadow.
    float facing = key_light.z + key_light.x * (smooth_normal.x + 2.0 * woven.a - 1.0);
    vec3 light = key_colour * (facing * open.x) + ceiling * (0.12 + 0.88 * open.y);
    light *= in_crevice(open);
    // Little light gets down into the joint between two mats.
    light *= 1.0 - 0.55 * clamp(floor_map.z - p.z, 0.0, 1.5);
    colour = vec4(to_display(across_far_edge(from_srgb(woven.rgb) * tint * light * pool(p), p)), 1.0);
}
