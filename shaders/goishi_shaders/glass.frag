// A sheet of window glass: clear but for its reflection, and green where one looks into its edge.

uniform vec4 turn;

centroid in vec3 p;
centroid in vec3 smooth_normal;

out vec4 colour;

void main() {
    vec3 ray = normalize(p - eye.xyz), normal = normalize(smooth_normal);
    float edge = 1.0 - smoothstep(0.6, 0.98, abs(unrotate(turn, normal).z));
    normal = faceforward(normal, ray, normal);
    float cosine = -dot(ray, normal);
    vec3 mirror = mirrored(reflect(ray, normal), 0.05, vec2(0.3, 1.0), 0.7 * board_albedo * level_light);
    // The cover is laid on in the display's colours, where a faint reflection counts for more.
    float reflected = 1.2 * reflectance(cosine, 0.05, 0.05);
    float absorbed = mix(0.07, 0.62, edge) * (1.0 - reflected);
    vec3 green = mix(vec3(0.3, 0.55, 0.5), vec3(0.05, 0.24, 0.19), edge) * level_light;
    float cover = reflected + absorbed;
    colour = vec4(to_display((2.2 * mirror * reflected + green * absorbed) / cover * pool(p)), min(cover, 1.0));
}
