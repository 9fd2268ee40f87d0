// All other wood: the board's sides and legs, the bowls and the lids.

uniform sampler2D wood;
uniform sampler2D lid_light;
uniform vec3 lid_map;
uniform vec3 tint;
uniform float blur;   // of a reflection
uniform int dish;     // which one this is the inside of, or -1

centroid in vec3 p;
centroid in vec3 smooth_normal;
centroid in vec2 beside_board;
in vec2 uv;

out vec4 colour;

void main() {
    vec3 normal = normalize(smooth_normal), ray = normalize(p - eye.xyz);
    vec3 albedo = from_srgb(texture(wood, uv, log2(widening(p))).rgb) * tint;
    vec2 open = clamp(beside_board, 0.0, 1.0);
    float above_floor = p.z - board.w;
    vec3 ground = floor_albedo * level_light * (0.35 + 0.75 * above_floor / (above_floor + 25.0)) * (0.4 + 0.6 * open.y);
    // The dark wood of each ring has open pores, which break up a reflection.
    float roughness = blur + 0.16 * (1.0 - smoothstep(0.02, 0.12, albedo.g / tint.g));
    if (dish >= 0) {
        vec3 axis = dish_axes[dish].xyz, to_mouth = dishes[dish].xyz - p;
        open *= through_mouth(p, dishes[dish], axis);
        vec4 past_stones = textureLod(lid_light, 0.5 + 0.5 * p.xy / lid_map.xy, 0.0);
        open *= mix(past_stones.rg * past_stones.a, vec2(1.0), smoothstep(2.0, 18.0, p.z - lid_map.z));
        // Between the stones of a heap, the eye meets only more stones in the dark.
        open *= mix(0.15, 1.0, smoothstep(-14.0, 0.0, dish_bodies[dish].w - dot(to_mouth, axis)));
        // A turner leaves the bed a little hollow, and stones rub it dull, so it is no flat mirror.
        float on_bed = smoothstep(0.6, 1.0, dot(normal, axis));
        normal = normalize(normal + to_mouth * (0.22 * on_bed / dishes[dish].w));
        roughness += 0.1 + 0.35 * on_bed;
        ground = albedo * level_light * (0.5 * open.y);
    }
    // An upright face gets light back from the room, less of it near the floor and away from the window.
    float fill = (1.3 + 0.5 * dot(normal, key_light.xyz)) * mix(0.55, 1.1, above_floor / (above_floor + 14.0));
    vec3 light = diffuse_light(normal, open, ground, 0.1) + walls * (fill * open.y * (1.0 - abs(normal.z)));
    vec3 mirror = mirrored(reflect(ray, normal), roughness, open * (dish < 0 ? 1.0 : 0.5 * open.y), ground);
    light = mix(albedo * light, mirror, reflectance(-dot(ray, normal), 0.04, roughness));
    colour = vec4(to_display(across_far_edge(light * pool(p), p)), 1.0);
}
