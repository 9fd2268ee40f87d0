// A sheet of window glass: clear but for its reflection, and green where one looks into its edge.

uniform vec3 position;
uniform vec4 turn;
uniform vec2 half_sheet;

centroid in vec3 p;
centroid in vec3 smooth_normal;

out vec4 colour;

void main() {
    vec3 ray = normalize(p - eye.xyz), normal = normalize(smooth_normal);
    vec2 inside = half_sheet - abs(unrotate(turn, p - position).xy);
    float soft = 0.2 + defocus(p) + eye.w * distance(p, eye.xyz);
    float edge = 1.0 - smoothstep(0.6 - soft, 0.6 + soft, min(inside.x, inside.y));
    edge = max(edge * 0.8, 1.0 - smoothstep(0.6, 0.98, abs(unrotate(turn, normal).z)));
    normal = faceforward(normal, ray, normal);
    float cosine = -dot(ray, normal);
    vec3 mirror = mirrored(reflect(ray, normal), 0.05, vec2(0.3, 1.0), (0.25 * board_albedo + 0.06) * level_light);
    // The cover is laid on in the display's colours, where a faint reflection counts for more.
    float reflected = 0.8 * reflectance(cosine, 0.04, 0.05);
    float absorbed = mix(0.045 + 0.08 * normal.z, 0.62, edge) * (1.0 - reflected);
    vec3 green = mix(vec3(0.3, 0.55, 0.5), vec3(0.05, 0.24, 0.19), edge) * level_light;
    float cover = reflected + absorbed;
    colour = vec4(to_display((2.6 * mirror * reflected + green * absorbed) / cover * pool(p)), min(cover, 1.0));
}
