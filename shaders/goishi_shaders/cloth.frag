// Cloth that is stretched over the board.

uniform sampler2D weave;
uniform sampler2D board_light;
uniform float tile;

centroid in vec3 p;
centroid in vec3 smooth_normal;

out vec4 colour;

void main() {
    vec3 albedo = CLOTH_ALBEDO * from_srgb(texture(weave, p.xy / tile, log2(widening(p)) - 0.6).rgb);
    vec4 past_stones = textureLod(board_light, 0.5 + 0.5 * p.xy / board.xy, 0.0);
    vec3 normal = normalize(smooth_normal);
    vec3 light = diffuse_light(normal, past_stones.rg, vec3(0.1), 0.0) + 0.6 * bounced_light(past_stones).g;
    // Loose fibres catch the light at a low angle.
    float grazing = 1.0 - abs(dot(normal, normalize(p - eye.xyz)));
    albedo = 1.4 * albedo + 0.035 * grazing * grazing;
    colour = vec4(to_display(albedo * light * in_crevice(past_stones) * pool(p)), 1.0);
}
