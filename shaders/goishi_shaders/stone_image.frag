// A stone as the board's wax mirrors it: sharp where they touch, and more blurred with height.

uniform sampler2D patterns;
uniform sampler2D board_light;
uniform vec2 limits;  // the sine of the view's angle, and the stone's height, at which nothing is left

in vec3 on_quad;
in vec2 from_middle;
flat in vec4 centre, axis, albedo;

out vec4 colour;

const float WAX_BLUR = 0.1;

void main() {
    vec3 ray = normalize(on_quad - eye.xyz);
    float range = eye.z / max(-ray.z, 1e-3);
    vec3 p = eye.xyz + range * ray;
    if (ray.z > -1e-3 || any(greaterThan(abs(p.xy), board.xy - 0.5))) discard;
    vec4 clip = view_projection * vec4(eye.xyz + 0.998 * range * ray, 1.0);  // just clear of the wood
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;

    // The wood's fibres ruffle the image. Slate's mottle, drawn out along the grain, stands in for them.
    float fibres = textureLod(patterns, p.xy / vec2(90.0, 700.0), log2(12.0 * eye.w * range)).g - 0.5;
    vec3 bounce = normalize(vec3(ray.xy, -ray.z * (1.0 + 0.35 * fibres)));
    Occluder o = Occluder(centre.xyz, axis.xyz, centre.w, axis.w);
    float cover = blocked(o, p, bounce, WAX_BLUR) * (1.0 - smoothstep(0.8, 1.0, length(from_middle)));
    cover *= (1.0 - smoothstep(0.3, 1.0, o.centre.z / limits.y)) * albedo.w;
    // Beneath a stone, the wood mirrors only that stone's shaded side.
    cover *= smoothstep(0.25, 0.9, textureLod(board_light, 0.5 + 0.5 * p.xy / board.xy, 0.0).g);
    float sine = normalize(eye.xyz - o.centre * vec3(1.0, 1.0, -1.0)).z;
    float strength = min(2.1 * reflectance(sine, 0.04, WAX_BLUR), 0.6) * (1.0 - smoothstep(0.75, 1.0, sine / limits.x));

    // The underside has the wood's colour, and the rim the room's.
    vec3 passing = p + bounce * dot(o.centre - p, bounce) - o.centre;
    float up = smoothstep(-1.0, 0.7, passing.z / o.half_height);
    vec3 light = mix(board_albedo * 0.55, vec3(1.25, 1.17, 1.0), up);
    colour = vec4(to_display((albedo.rgb * light + vec3(0.05, 0.017, 0.005)) * level_light * pool(p)), cover * strength);
}
