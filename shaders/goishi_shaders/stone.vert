// A quad that faces the eye and just covers one stone. The fragment shader traces the true shape.

in vec2 corner;
in int stone;

out vec3 on_quad;
// The stone's own texels, since software would fetch them again for every pixel.
flat out vec4 centre, turn, shape, rim, albedo, surface, state, lines, mottle, heap, mouth;
flat out vec3 dish_axis;
flat out ivec3 nearer, further;  // its neighbours
flat out float pixel;  // how much of the stone one pixel takes in, with the lens's blur
flat out vec2 under_solids;  // the shadows of the solids are soft enough to take once for a stone

void main() {
    centre = stone_texel(stone, CENTRE);
    turn = stone_texel(stone, TURN);
    shape = stone_texel(stone, SHAPE);
    rim = stone_texel(stone, RIM);
    albedo = stone_texel(stone, ALBEDO);
    surface = stone_texel(stone, SURFACE);
    state = stone_texel(stone, STATE);
    lines = stone_texel(stone, LINES);
    mottle = stone_texel(stone, MOTTLE);
    heap = stone_texel(stone, HEAP);
    int dish = max(int(state.w), 0);
    mouth = dishes[dish];
    dish_axis = dish_axes[dish].xyz;
    vec4 first = stone_texel(stone, NEIGHBOURS);
    nearer = ivec3(first.xyz);
    further = ivec3(first.w, stone_texel(stone, NEIGHBOURS + 1).xy);

    vec3 axis = stone_texel(stone, AXIS).xyz, to = centre.xyz - eye.xyz;
    float range = length(to);
    vec3 forward = to / range;
    vec3 wide = cross(forward, axis);
    wide = normalize(dot(wide, wide) > 1e-6 ? wide : cross(forward, vec3(0.6, 0.8, 0.0)));
    vec3 tall = cross(wide, forward);
    // The stone lies within its cap's sphere, and within a sphere of its own width.
    float reach = min(shape.x - shape.y * abs(dot(tall, axis)), centre.w);
    pixel = length(vec2(eye.w * range, min(defocus(centre.xyz), 0.3 * centre.w)));
    vec2 extent = vec2(centre.w, reach) * range / max(range - centre.w, 1.0) + 0.5 * pixel + eye.w * range;
    on_quad = centre.xyz + wide * (corner.x * extent.x) + tall * (corner.y * extent.y);
    gl_Position = view_projection * vec4(on_quad, 1.0);
    bool is_carried = state.w >= 0.0 && dish_axes[dish].w > 0.0;
    under_solids = (is_carried ? vec2(1.0) : past_lifted_bowls(centre.xyz)) * past_boxes(centre.xyz);
    under_solids = mix(under_solids, vec2(1.0), vec2(0.25, 0.7));  // the bright board round them sends light back
    if (centre.z < 0.0) under_solids *= past_board(centre.xyz);
}
