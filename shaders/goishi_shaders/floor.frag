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
    // Each mat is 880 mm wide, and bound along its sides with dark cloth.
    float across = abs(mod(p.y - board.y - 135.0 + 440.0, 880.0) - 440.0), pixel = fwidth(p.y) + 0.3;
    float cloth = clamp(0.5 + (26.0 - across) / pixel, 0.0, 1.0) * min(52.0 / pixel, 1.0);
    vec3 woven = from_srgb(texture(rushes, uv, -0.7).rgb);
    vec3 binding = vec3(0.04, 0.034, 0.022) * (0.2 + 4.0 * woven.g) * smoothstep(-1.5, 2.5, across + pixel);
    colour = vec4(to_display(mix(woven, binding, cloth) * light * pool(p)), 1.0);
}
