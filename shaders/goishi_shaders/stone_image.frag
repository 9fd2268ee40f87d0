// A stone as the board's wax, or glass, mirrors it: sharp where they touch, and more blurred with height.

uniform sampler2D patterns;
uniform sampler2D board_light;

in vec3 on_quad;
flat in vec4 centre, turn, shape, rim, albedo;
flat in float blur;

out vec4 colour;

void main() {
    vec3 ray = normalize(on_quad - eye.xyz);
    float range = eye.z / max(-ray.z, 1e-3);
    vec3 p = eye.xyz + range * ray;
    if (ray.z > -1e-3 || any(greaterThan(abs(p.xy), board.xy - 0.5))) discard;
    vec4 clip = view_projection * vec4(eye.xyz + 0.998 * range * ray, 1.0);  // just clear of the wood
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;

    // The wood's fibres ruffle the image. Slate's mottle, drawn out along the grain, stands in for them.
    float fibres = textureLod(patterns, p.xy / vec2(90.0, 700.0), log2(12.0 * eye.w * range)).g - 0.5;
    vec3 bounce = normalize(vec3(ray.xy, -ray.z * (1.0 + 3.0 * blur * fibres)));
    vec3 along = unrotate(turn, bounce), from = unrotate(turn, p - centre.xyz);
    float middle = -dot(from, along);
    from += middle * along;
    float nearest = nearest_along(shape, rim, centre.w, from, along, 5);
    float soft = min(blur * max(middle + nearest, 0.0), 0.25 * centre.w) + 0.7 * eye.w * range + 0.4 * defocus(p);
    float cover = 1.0 - smoothstep(-soft, soft, surface_near(shape, rim, from + nearest * along).w);

    // Its underside is dark at the contact and then has the wood's colour, and only its rim sees the room.
    float height = bounce.z * (middle + entry_along(shape, rim, centre.w, from, along, nearest, 3));
    float up = smoothstep(-2.8 - soft, soft, height - centre.z);
    vec3 under = 0.03 + 1.7 * board_albedo * vec3(1.1, 0.9, 0.6);
    vec3 light = albedo.rgb * mix(under, vec3(1.9, 1.6, 1.1), up) + vec3(0.03, 0.014, 0.006) * up;
    light *= smoothstep(-0.2, 1.8, height);
    // A stone that rests here hides any other's image.
    vec4 past_stones = textureLod(board_light, 0.5 + 0.5 * p.xy / board.xy, 0.0);
    light *= in_crevice(past_stones) * past_stones.a;
    colour = vec4(to_display(light * level_light * pool(p)), cover * albedo.w);
}
