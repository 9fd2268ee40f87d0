// A sheet of window glass: clear but for its reflection, dark green where one looks into its edge,
// and bright along the corners of that.

uniform vec3 position;
uniform vec4 turn;
uniform vec2 half_sheet;

centroid in vec3 p;
centroid in vec3 smooth_normal;

out vec4 colour;

// What a ray from p meets below the horizon: the board, or the floor beyond it.
vec3 ground_along(vec3 ray) {
    vec2 at = p.xy + ray.xy * max(p.z, 0.0) / max(-ray.z, 0.02), outside = abs(at) - board.xy;
    float off_board = smoothstep(-2.0, 2.0, max(outside.x, outside.y));
    return mix(0.6 * board_albedo + 0.05, 0.4 * floor_albedo, off_board) * level_light;
}

void main() {
    vec3 ray = normalize(p - eye.xyz), normal = normalize(smooth_normal), local = unrotate(turn, p - position);
    vec2 inside = half_sheet - abs(local.xy);
    float soft = 0.1 + defocus(p) + 0.7 * eye.w * distance(p, eye.xyz), from_edge = min(inside.x, inside.y);
    float on_edge = 1.0 - smoothstep(0.6, 0.98, abs(unrotate(turn, normal).z));
    float is_upright = step(abs(rotate(turn, vec3(0.0, 0.0, 1.0)).z), 0.5);
    float corner = is_upright * (1.0 - on_edge) * (1.0 - smoothstep(0.0, 0.4 + 1.5 * soft, from_edge)) * min(0.5 / soft, 1.0);
    // An upright pane stands in a line of its own shadow.
    float seam = is_upright * (1.0 - smoothstep(0.9 - soft, 1.3 + soft, p.z));

    normal = faceforward(normal, ray, normal);
    vec3 bounce = reflect(ray, normal);
    vec3 mirror = mirrored(bounce, 0.02, vec2(0.5, 1.0), ground_along(bounce));
    // A ground corner is a thin cylinder, which glints where it lies square to the half vector. It is not quite straight.
    vec3 along = rotate(turn, inside.x < inside.y ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0));
    float run = dot(p, along), askew = dot(along, normalize(key_light.xyz - ray)) + 0.12 * sin(0.11 * run) + 0.05 * sin(0.47 * run);
    vec3 glint = 2.0 * ceiling + key_colour * 2.5 / (1.0 + 40.0 * askew * askew);

    // The cover is laid on in the display's colours, where a faint reflection counts for more.
    float reflected = 0.8 * reflectance(-dot(ray, normal), 0.04, 0.05) * (1.0 - seam);
    float glinting = 0.7 * corner * (1.0 - seam);
    float absorbed = max(mix(0.025 + 0.08 * normal.z, 0.55, on_edge), 0.6 * seam) * (1.0 - reflected) * (1.0 - glinting);
    vec3 green = mix(vec3(0.25, 0.42, 0.36), vec3(0.012, 0.05, 0.036), max(on_edge, seam)) * (1.0 - 0.7 * seam);
    float cover = reflected + absorbed + glinting;
    vec3 light = 2.6 * mirror * reflected + green * level_light * absorbed + glint * vec3(0.85, 1.0, 0.94) * glinting;
    colour = vec4(to_display(light / cover * pool(p)), min(cover, 1.0));
}
