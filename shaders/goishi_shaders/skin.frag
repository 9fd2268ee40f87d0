// Skin: matt, and red where light has passed through it to the shaded side.

centroid in vec3 p;
centroid in vec3 smooth_normal;
centroid in vec2 beside_board;

out vec4 colour;

void main() {
    vec3 normal = normalize(smooth_normal), ray = normalize(p - eye.xyz);
    vec2 open = clamp(beside_board, 0.0, 1.0);
    vec3 ground = 0.5 * board_albedo * level_light;
    vec3 light = vec3(diffuse_light(normal, open, ground, 0.7).r, diffuse_light(normal, open, ground, 0.25).gb);
    light = vec3(0.58, 0.35, 0.25) * (light + walls * (1.0 - abs(normal.z)));
    light = mix(light, overhead(reflect(ray, normal), 0.6, open), reflectance(-dot(ray, normal), 0.028, 0.6));
    colour = vec4(to_display(light * pool(p)), 1.0);
}
