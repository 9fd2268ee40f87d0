uniform sampler2D rushes;
uniform sampler2D floor_light;
uniform vec3 floor_map;

centroid in vec3 p;
centroid in vec3 smooth_normal;
in vec2 uv;

out vec4 colour;

void main() {
    vec2 open = textureLod(floor_light, 0.5 + 0.5 * p.xy / floor_map.xy, 0.0).rg;
    vec3 light = KEY * (smooth_normal.z * key_light.z * open.x) + SKY * (0.12 + 0.88 * open.y);
    colour = vec4(to_display(from_srgb(texture(rushes, uv, -0.7).rgb) * light * pool(p)), 1.0);
}
