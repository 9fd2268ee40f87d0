uniform sampler2D patterns;
uniform float pattern_tile;
uniform float line_bow;
uniform vec2 line_fineness;
uniform vec3 deepest_tone;
uniform sampler2D board_light;
uniform int neighbour_count;

in vec3 on_quad;
flat in vec4 centre, turn, albedo;
flat in vec4 shape, rim;
flat in vec4 surface;  // blur, reflectance, bloom, and the depth of heap over it
flat in vec4 state;    // opacity, marked, a number of its own, its dish
flat in vec4 lines;    // how growth lines tint it, and its translucency
flat in vec4 mottle;   // how slate's marks tint it, and what covers the board beneath it
flat in vec4 heap;     // the way out of its heap, and the depth of that towards the key light
flat in vec4 mouth;    // of its dish
flat in vec3 dish_axis;
flat in ivec3 nearer, further;
flat in float pixel;
flat in vec2 under_solids;

out vec4 colour;

const vec3 DISH_ALBEDO = vec3(0.12, 0.06, 0.02);

bool is_on_board() { return state.w < 0.0 && centre.z > 0.0 && all(lessThan(abs(centre.xy), board.xy)); }

// What the ground sends up at a place.
vec3 ground_light(vec2 at) {
    vec4 past_stones = textureLod(board_light, 0.5 + 0.5 * at / board.xy, 0.0);
    vec3 lit = key_colour * key_light.z * past_stones.r + ceiling * past_stones.g + bounced_light(past_stones);
    lit *= (mottle.w == OVER_CLOTH ? CLOTH_ALBEDO : board_albedo) * (0.3 + 0.7 * past_stones.a);
    return is_on_board() ? lit : floor_albedo * level_light * 0.8;
}

vec2 pattern_at(vec3 local, float own, float pitch, float level) {
    vec2 grain = vec2((local.x + line_bow * local.y * local.y + 0.35 * local.z) * pitch, local.y) / pattern_tile;
    return textureLod(patterns, grain + vec2(own, own * 3.7), level).rg - vec2(0.0, 0.5);
}

// The light that goes into shell, spreads, and comes out all over, most of it where the stone is `thin`.
// Blue is lost on the way, so the side away from the window is warm.
vec3 scattered_light(float entering, vec3 normal, vec3 ray, float thin) {
    float way = 0.5 - 0.5 * dot(normal, key_light.xyz);
    float onward = 0.5 + 0.5 * dot(ray, key_light.xyz);  // more goes on than turns back
    vec3 leaving = exp(-way * vec3(2.4, 2.54, 2.9)) * vec3(2.55, 2.62, 2.8) + vec3(0.6, 0.5, 0.32) * thin;
    return leaving * (0.8 + 1.1 * onward * onward) * pow(vec3(entering + 1e-4), vec3(0.68, 0.76, 0.88));
}

// What shades a point of the stone. Each vec2 holds a share of the key light and a share of the room's.
struct Surroundings {
    vec2 open;        // past its neighbours
    vec2 sheltered;   // past the solids, and straight through its heap
    vec2 lit_within;  // the same, for light that spreads through pale stones and so goes deeper
    float heaped;     // 1 in a heap, and 0 elsewhere
    float buried;     // the depth of heap over it
    vec3 glow;        // how much pale neighbour it faces
    vec3 below;       // the light that comes up to it
    vec4 seen;        // neighbours in its reflection, and how much of that they fill
};

Surroundings surroundings_of(vec3 p, vec3 normal, vec3 bounce, float blur) {
    vec2 open = vec2(1.0);
    vec4 seen = vec4(0.0);
    vec3 glow = vec3(0.0);
    ivec3 next = nearer, later = further;
    for (int i = 0; i < neighbour_count && next.x >= 0; i++) {
        int other = next.x;
        next = ivec3(next.yz, later.x);
        later = later.yzx;
        Occluder o = stone_occluder(other);
        vec3 theirs = stone_texel(other, ALBEDO).rgb;
        float shade = shaded(o, p, normal, 2.6);
        open *= 1.0 - vec2(blocked(o, p, key_light.xyz, key_light.w * (1.0 + lines.w)), shade);
        glow += theirs * shade;
        seen = mix(seen, vec4(theirs * 0.6 + 0.008, 1.0), blocked(o, p, bounce, 0.6 * blur));
    }

    vec2 sheltered = under_solids;
    if (state.w >= 0.0) sheltered *= through_mouth(p, mouth, dish_axis);
    // Light dies away into a heap, and the little that goes deep has been through many stones.
    vec3 offset = p - centre.xyz + 3.0 * normal;
    vec2 depths = vec2(heap.w, surface.w);
    depths = max(depths - vec2(dot(offset, key_light.xyz), dot(offset, heap.xyz)), 0.0) * min(0.25 * depths, 1.0);
    float buried = depths.y, heaped = min(dot(heap.xyz, heap.xyz) * 4.0, 1.0);
    vec2 through_heap = exp(-depths / vec2(24.0, 12.0));  // of the light that spreads through pale stones
    vec2 lit_within = sheltered * through_heap;
    sheltered *= through_heap * through_heap * through_heap * vec2(through_heap.x, 1.0);
    vec3 below = ground_light(p.xy + normal.xy * (2.0 + 1.2 * p.z)) * mix(open.y, 1.0, 0.4);
    vec3 off_heap = (0.25 * albedo.rgb + 0.5 * DISH_ALBEDO) * level_light * open.y;
    below = mix(below, off_heap, state.w >= 0.0 ? 1.0 : 0.8 * heaped * smoothstep(4.0, 20.0, p.z)) * sheltered.y;
    seen.rgb *= level_light * vec3(1.0, 0.92, 0.78) * (sheltered.y * mix(1.0, 0.15 + 0.7 * open.y, heaped));
    return Surroundings(open, sheltered, lit_within, heaped, buried, glow, below, seen);
}

// The light that the stone's body sends out at p, before its colour tints that.
vec3 body_light(Surroundings around, vec3 p, vec3 normal, vec3 ray, float thin) {
    vec2 open = around.open, direct = open * around.sheltered, within = around.lit_within;
    vec3 light = diffuse_light(normal, direct, around.below * 0.8, 0.06);
    light += ceiling * (0.4 * max(dot(normal, LESSER_WINDOW), 0.0) * direct.y);
    float glowing = 0.3 * within.y * (0.35 - 0.25 * around.heaped + 0.65 * open.y);
    light += around.glow * level_light * vec3(1.0, 0.92, 0.8) * glowing;
    // Where the key light is cut off, a part of it still comes back from what it falls on nearby.
    float rebound = (1.0 - direct.x) * within.y * open.y * open.y * (0.2 + 0.45 * around.heaped);
    light += albedo.rgb * level_light * vec3(1.0, 0.92, 0.8) * (rebound * (0.7 + 0.3 * normal.z));
    // A heap's side faces the open board, and the room beyond it.
    float outwards = max(dot(normal.xy, heap.xy) - 0.3 * normal.z * length(heap.xy), 0.0);
    light += (0.42 + 0.45 * board_albedo) * level_light * (outwards * direct.y * open.y * step(state.w, -0.5));
    // Under a dish's rim, light comes from the side, off the stones and the wood that the key light reaches.
    float inwards = max(dot(normal, normalize(mouth.xyz - 0.6 * mouth.w * vec3(key_light.xy, 0.0) - p)), 0.0);
    float in_lee = step(0.0, state.w) * (1.0 - around.sheltered.x) * around.sheltered.y;
    light += level_light * vec3(1.5, 1.35, 1.1) * (in_lee * inwards * inwards * open.y);
    // Close to where it touches, the underside sees only its own shadow.
    float clear = is_on_board() ? smoothstep(0.0, 3.3, p.z) : 1.0;
    light *= 0.2 + 0.8 * clear;

    float entering = mix(within.x * (0.5 + 0.5 * open.x), within.y, 0.3 + 0.3 * around.heaped);
    // A stone on top of an open heap is lit through from above, however closely others hem in its underside.
    float enclosed = around.heaped * (state.w < 0.0 ? smoothstep(2.0, 6.0, surface.w) : 1.0);
    entering *= mix(0.5 + 0.2 * around.heaped - 0.55 * enclosed, 1.0, open.y);
    vec3 scattered = scattered_light(entering, normal, ray, thin);
    // Underneath, it has passed to the ground and back.
    vec3 returned = mix(vec3(1.4, 0.86, 0.4), vec3(1.15, 1.02, 0.85), around.heaped);
    returned *= mix(vec3(0.36, 0.2, 0.07), vec3(1.0), clear);
    if (mottle.w == OVER_CLOTH) returned = vec3(0.65, 0.75, 0.68) * (0.25 + 0.75 * clear);
    scattered *= mix(vec3(1.0), returned, smoothstep(0.05, 0.8, -normal.z));
    light = mix(light, scattered * level_light, 0.48 * lines.w);
    light *= 1.0 - 0.26 * (1.0 + dot(normal, ray)) * max(normal.z + 0.4, 0.0);  // less gets out at a slant
    // Light that has come by way of wood or of other stones is warm.
    float second_hand = 0.06 * around.buried + (1.0 - open.y * under_solids.y) + 0.6 * (1.0 - direct.x);
    light *= 1.0 + min(second_hand, 2.0) * vec3(0.07, 0.005, -0.075);
    // What reaches a crevice of a heap has lost some at every stone on its way, and blue most.
    float crevice = enclosed * (1.0 - smoothstep(0.0, 0.7, open.y * exp(-around.buried / 6.0)));
    return light * mix(vec3(1.0), vec3(0.5, 0.36, 0.21), crevice * crevice);
}

void main() {
    vec3 ray = normalize(on_quad - eye.xyz);
    vec3 along = unrotate(turn, ray), from = unrotate(turn, eye.xyz - centre.xyz);
    float middle = -dot(from, along);
    from += middle * along;

    // The ray's least distance from the surface says how much of the pixel is covered.
    float nearest = nearest_along(shape, rim, centre.w, from, along, 8);
    float covered = clamp(0.5 - surface_near(shape, rim, from + nearest * along).w / pixel, 0.0, 1.0);
    if (covered == 0.0) discard;
    float t = entry_along(shape, rim, centre.w, from, along, nearest, 5);
    vec3 local = from + t * along;
    vec3 facing = surface_near(shape, rim, local).xyz, normal = rotate(turn, facing);
    vec3 p = eye.xyz + (middle + t) * ray;
    vec4 clip = view_projection * vec4(p, 1.0);
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;

    // Each stone shows its own part of the patterns. appearance/looks.py says how they tint it.
    float own = state.z, pitch = mix(line_fineness.x, line_fineness.y, fract(own * 7.3)), cosine = -dot(normal, ray);
    float level = log2(pixel * pitch * float(textureSize(patterns, 0).x) / pattern_tile / max(cosine, 0.6));
    vec2 pattern = pattern_at(local, own, pitch, level - 0.6);
    // Growth lines are layers, which the eye follows a little way into the shell.
    vec3 within = local + 1.2 * refract(along, facing, 0.63);
    pattern.r = mix(pattern.r, pattern_at(within, own, pitch, max(level, 1.5)).r, 0.3) * (1.25 - 0.5 * fract(own * 3.3));
    pattern.g *= min(1.5 * abs(facing.z), 1.0);  // the tile is laid on from above, and would streak the rim
    vec3 tint = albedo.rgb + mat2x3(lines.rgb, mottle.rgb) * pattern;
    tint *= 1.0 - fract(own * 13.1) * deepest_tone;
    float rho = length(local.xy) / centre.w;
    float ring = 1.0 - smoothstep(-1.0, 1.0, (abs(rho - 0.34) - 0.045) * centre.w / pixel);
    tint = mix(tint, albedo.g > 0.2 ? vec3(0.05) : vec3(0.8), ring * state.y);

    // The normal turns quickly across the rim. Blur the reflection by as much as it turns in a pixel.
    float q2 = max(1.0 - rim.y * rim.y * facing.z * facing.z, 1e-7);
    bool on_rim = facing.z < rim.z && facing.z > (rim.w > 0.0 ? -0.9999 : -rim.z);
    float curve = on_rim ? shape.w + rim.x / (q2 * sqrt(q2)) + 1e-3 : shape.x;
    // No two shells have kept the same polish: a few are still like glass, and most are satin.
    float wear = fract(own * 5.7 + 0.4);
    // A honed surface is more of a mirror from a low view.
    float steep = smoothstep(0.1, 0.75, abs(ray.z));
    float blur = surface.x * (0.6 + 0.6 * wear) * (0.78 + 0.3 * steep) + min(1.2 * pixel / curve, 0.5);
    blur += 1.5 * abs(lines.g) * wear * wear * wear;
    // A stone is ground by hand, and so is not quite true. Softer layers polish away sooner, and ripple it.
    vec2 untrue = 0.09 * sin(0.42 * local.yx + vec2(40.0, 67.0) * own);
    vec3 ripple = vec3(untrue.x + 0.9 * lines.g * (pattern.r - 0.2), untrue.y, 0.0);
    vec3 bounce = normalize(reflect(ray, normal) + rotate(turn, ripple));
    Surroundings around = surroundings_of(p, normal, bounce, blur);
    float thin = pow(rho + 1e-3, 8.0) * (1.0 - facing.z * facing.z);
    vec3 light = tint * body_light(around, p, normal, ray, thin);

    vec2 open = around.open * around.sheltered;
    vec3 mirror_ground = ground_light(p.xy + bounce.xy * min(p.z / max(-bounce.z, 0.05), 30.0));
    vec3 mirror = mirrored(bounce, blur, open, state.w < 0.0 ? mirror_ground : around.below);
    // Honed slate scatters a wide haze round the highlight, in which its marks show.
    float haze = 1.0 / (1.0 + 3.5 * (1.0 - dot(bounce, key_light.xyz)));
    float bloom = surface.z * (0.9 + 1.5 * wear) * (0.5 + 0.5 * steep) * smoothstep(-0.3, 0.3, bounce.z);
    mirror += key_colour * mix(vec3(0.98, 1.0, 1.04), vec3(0.88, 1.0, 1.2), fract(own * 9.1)) * (bloom * haze * haze * open.x);
    // Light that turns back just under shell's polish makes a narrow halo.
    mirror += key_colour * (3.0 * lines.w * haze * haze * haze * haze * open.x * cosine);
    mirror = mirror * (1.0 - around.seen.a) * (1.0 + 2.2 * surface.z * pattern.g) + around.seen.rgb;
    // Only a sliver of a pixel on the outline is seen at a grazing angle.
    light = mix(light, mirror, reflectance(max(cosine, min(0.8 * sqrt(pixel / curve), 0.4)), surface.y, blur));
    colour = vec4(to_display(light * pool(p)), covered * state.x);
}
